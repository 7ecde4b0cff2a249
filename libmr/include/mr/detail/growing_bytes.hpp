#pragma once

#include <cstddef>

namespace mr::detail {

/// Uninitialized bytes that grow without a second copy when they are many, and take memory only where they are written.
class GrowingBytes {
 public:
  GrowingBytes() = default;
  GrowingBytes(const GrowingBytes&) = delete;
  GrowingBytes& operator=(const GrowingBytes&) = delete;
  ~GrowingBytes() { resize(0); }

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// They may move, and keep their content.
  void resize(std::size_t size);

  /// From here on they are not on the heap, so shrinking gives their memory back to the system.
  static constexpr std::size_t kMany = 2 << 20;

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace mr::detail
