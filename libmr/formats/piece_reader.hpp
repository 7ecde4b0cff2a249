#pragma once

#include "formats/segment_reader.hpp"

namespace mr::detail {

/// Reads the text of a split in pieces of whole lines, by Hadoop's rules, and knows where each row came from.
class PieceReader : public SegmentReader {
 public:
  /// A longer piece is one row.
  static constexpr std::size_t kPieceBytes = 16 << 10;

  PieceReader(const Split& split, TaskMemory& memory, Pulse& pulse);

  [[nodiscard]] std::uint64_t offset(std::size_t row) const override;
  /// "file:line". It may read the file again to count lines.
  [[nodiscard]] std::string place(std::size_t row) override;

 protected:
  /// Passes over the first `size` bytes of the last piece, which were that many lines. Returns the next, which is
  /// padded and ends in LF, CR or CRLF; empty at the end.
  std::string_view next_piece(std::size_t size, std::size_t lines);
  /// Adds lines to the piece, even of the next split. Empty at the end of the file.
  std::string_view extend_piece();

  /// Moves the cursor from the start of the file's text to the segment's first row.
  virtual void go_to_first_row(FileCursor& cursor);

  /// Where the offset in the piece of each row is noted. It has room for a row per byte.
  [[nodiscard]] std::uint32_t* row_offsets() const { return reinterpret_cast<std::uint32_t*>(row_offsets_.data()); }
  /// The piece from that row on.
  [[nodiscard]] std::string_view from_row(std::size_t row) const {
    return piece_.substr(piece_.empty() ? 0 : std::min<std::size_t>(row_offsets()[row], piece_.size()));
  }

  std::uint64_t lines_before_piece_ = 0;  ///< Counted from the segment's first row, or from 0 if that is its start.

 private:
  void open_segment(FileCursor& cursor);
  std::string_view take_piece();
  /// Returns where the line ends that has not ended in the first `searched` bytes.
  std::size_t find_line_end(std::size_t searched);

  Buffer row_offsets_;
  std::size_t bom_size_ = 0;
  std::uint64_t first_row_offset_ = 0;
  std::optional<std::uint64_t> lines_before_first_row_;
  std::string_view piece_;
};

/// Line ends in the text. A CRLF is one, also if `previous`, the byte before the text, is its CR. That becomes the
/// last.
std::uint64_t count_lines(std::string_view text, char& previous);

}  // namespace mr::detail
