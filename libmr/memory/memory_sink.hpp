#pragma once

#include <mr/detail/byte_sink.hpp>

#include <algorithm>

#include "memory/memory_pool.hpp"

namespace mr::detail {

/// Keeps all that is written to it in one padded buffer, which moves as it grows.
class MemorySink final : public ByteSink {
 public:
  explicit MemorySink(MemoryPool& pool) : pool_(pool) {}

  [[nodiscard]] std::string_view bytes() const { return {memory_.data(), cursor_}; }
  [[nodiscard]] Buffer buffer() const { return memory_.slice(0, bytes().size()); }
  void clear() { cursor_ = memory_.data(); }

 private:
  void make_room(std::size_t size) override {
    const Buffer old =
        std::exchange(memory_, pool_.allocate(std::max<std::size_t>(2 * bytes().size(), 4 << 10) + size));
    cursor_ = std::copy(old.data(), cursor_, memory_.data());
    limit_ = memory_.end();
  }

  MemoryPool& pool_;
  Buffer memory_;
};

}  // namespace mr::detail
