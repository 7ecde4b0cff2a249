#pragma once

#include <mr/detail/line_source.hpp>

#include "formats/byte_reader.hpp"
#include "formats/split.hpp"
#include "memory/task_memory.hpp"

namespace mr::detail {

/// Reads the lines of a split by Hadoop's rules, and knows where each one came from.
class LineReader final : public LineSource {
 public:
  LineReader(const Split& split, TaskMemory& memory, Pulse& pulse);
  ~LineReader() override;

  std::string_view next_piece(std::size_t lines_in_last) override;
  [[nodiscard]] bool at_file_start() const override { return segment_->start == 0 && lines_before_piece_ == 0; }
  [[nodiscard]] std::span<std::uint32_t> row_offsets() override;

  /// The name of the open file, if there is one.
  [[nodiscard]] std::string_view file() const { return stored_ ? segment_->file.name : std::string_view(); }
  /// The offset in that file of a row of the current piece.
  [[nodiscard]] std::uint64_t offset(std::size_t row) const;
  /// "file:line" for that row, or for the line being read. It may read the file again to count lines.
  [[nodiscard]] std::string place(std::size_t row) const;

  /// The stored size of the segments that are done.
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  void open_segment();
  void close_segment();
  void check_start_of_file();
  void skip_partial_line();
  std::string_view take_piece();
  std::size_t find_end_of_long_line(std::size_t searched);
  /// Reads until `wanted` bytes are unread or the file ends.
  void fill(std::size_t wanted);
  void consume(std::size_t size);

  [[nodiscard]] std::size_t row_offset(std::size_t row) const;

  const Split& split_;
  TaskMemory& memory_;
  Pulse& pulse_;
  Buffer buffer_;
  Buffer row_offsets_;
  std::uint64_t bytes_read_ = 0;

  Split::const_iterator segment_;
  std::optional<StoredBytes> stored_;
  std::unique_ptr<ByteReader> decompressed_;
  bool at_end_of_file_ = false;
  std::size_t bom_size_ = 0;
  std::string_view unread_;  ///< In the buffer, followed by a zero.
  std::uint64_t unread_offset_ = 0;
  std::uint64_t first_line_offset_ = 0;
  std::uint64_t lines_before_piece_ = 0;  ///< Counted from that first line.
  std::string_view piece_;
};

}  // namespace mr::detail
