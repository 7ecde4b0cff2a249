#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace mr::detail {

/// Bytes that take next to no memory, however many they are. All of a process's share one cache of 6 MiB, and what does
/// not fit there lies in its scratch directory. Throws StorageError. Several threads may read at once.
class PagedBytes {
 public:
  PagedBytes() = default;
  PagedBytes(PagedBytes&& other) noexcept
      : pages_(std::exchange(other.pages_, {})), tail_(std::exchange(other.tail_, {})) {}
  PagedBytes& operator=(PagedBytes&& other) noexcept {
    pages_.swap(other.pages_);
    tail_.swap(other.tail_);
    return *this;
  }
  ~PagedBytes();

  [[nodiscard]] std::uint64_t size() const { return pages_.size() * kPageBytes + tail_.size(); }
  void append(std::string_view bytes);

  // Within the size.
  void read(std::uint64_t offset, std::span<char> into) const;
  void write(std::uint64_t offset, std::string_view bytes);

  static constexpr std::size_t kPageBytes = 4 << 10;

 private:
  std::vector<std::uint32_t> pages_;
  std::string tail_;  ///< Less than a page, so that a short list never touches the cache.
};

}  // namespace mr::detail
