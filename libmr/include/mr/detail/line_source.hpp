#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace mr::detail {

/// A task's text, in pieces of whole lines.
class LineSource {
 public:
  /// A longer piece is one line.
  static constexpr std::size_t kPieceBytes = 16 << 10;

  LineSource() = default;
  LineSource(const LineSource&) = delete;
  LineSource& operator=(const LineSource&) = delete;
  virtual ~LineSource() = default;

  /// The next piece, padded and ending in LF, CR or CRLF; empty at the end. The one before it becomes invalid.
  /// `lines_in_last` is how many lines that one had.
  virtual std::string_view next_piece(std::size_t lines_in_last) = 0;

  /// True if the piece is the start of its file.
  [[nodiscard]] virtual bool at_file_start() const = 0;

  /// Where the parser notes the offset in the piece of each row that it makes. It has room for a row per byte.
  [[nodiscard]] virtual std::span<std::uint32_t> row_offsets() = 0;
};

/// The offset of the line after the one that ends at `end`.
inline std::size_t next_line(const char* text, std::size_t end) {
  return end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
}

}  // namespace mr::detail
