#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

namespace mr::detail {

/// A shared range of bytes with kPadding more allocated after it. The memory is recycled with the last copy.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<char> data, std::size_t size) : data_(std::move(data)), size_(size) {}

  [[nodiscard]] char* data() const { return data_.get(); }
  [[nodiscard]] char* end() const { return data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }
  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t size) const { return {{data_, data() + offset}, size}; }

 private:
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
};

}  // namespace mr::detail
