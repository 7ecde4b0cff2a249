#pragma once

#include <mr/detail/bytes.hpp>

#include <string_view>

namespace mr::detail {

/// Somewhere to write records, with an inline path for the usual case that they fit.
class ByteSink {
 public:
  ByteSink() = default;
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;
  virtual ~ByteSink() = default;

  /// Padded room for `size` bytes. Follow with `advance`.
  char* reserve(std::size_t size) {
    if (!fits(size)) [[unlikely]]
      make_room(size);
    return cursor_;
  }
  void advance(char* end) { cursor_ = end; }
  /// Ends the record that began at `start`.
  void add_record(const char* start, char* end) {
    last_record_ = start;
    cursor_ = end;
    ++records_;
  }
  [[nodiscard]] std::uint64_t records() const { return records_; }

  void put(char byte) { advance(store(reserve(1), byte)); }

  /// For sinks of text, which may be cut anywhere: a long string never needs a buffer of its size.
  void append(std::string_view text) {
    constexpr std::size_t kPiece = 32 << 10;
    for (; text.size() > kPiece; text.remove_prefix(kPiece))
      advance(copy_to_padded(reserve(kPiece), text.data(), kPiece));
    advance(copy_to_padded(reserve(text.size()), text.data(), text.size()));
  }

 protected:
  [[nodiscard]] bool fits(std::size_t size) const { return limit_ - cursor_ > static_cast<std::ptrdiff_t>(size); }

  /// Moves `cursor_` and `limit_` so that `size` bytes may be written.
  virtual void make_room(std::size_t size) = 0;

  char* cursor_ = nullptr;
  char* limit_ = nullptr;
  const char* last_record_ = nullptr;
  std::uint64_t records_ = 0;
};

}  // namespace mr::detail
