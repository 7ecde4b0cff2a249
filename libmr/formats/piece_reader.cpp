#include "formats/piece_reader.hpp"

#include <fmt/core.h>
#include <mr/detail/split_files.hpp>

#include <algorithm>
#include <cstring>

#include "formats/content.hpp"
#include "formats/lone_task.hpp"
#include "formats/scan.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kNoLineEnd = std::string_view::npos;

std::size_t first_line_end(std::string_view text, std::size_t from = 0) {
  const std::size_t feed = text.find('\n', from);
  return std::min(feed, text.substr(0, feed).find('\r', from));
}

std::size_t last_line_end(std::string_view text) {
  const char* last = nullptr;
  for (const char ending : {'\n', '\r'}) {
    const char* const from = last == nullptr ? text.data() : last;
    if (const auto* found =
            static_cast<const char*>(memrchr(from, ending, static_cast<std::size_t>(text.end() - from))))
      last = found;
  }
  return last == nullptr ? kNoLineEnd : static_cast<std::size_t>(last - text.data());
}

std::uint64_t count_lines_before(const InputFile& file, std::uint64_t end) {
  LoneTask task;
  const Segment whole{file};
  FileCursor cursor(whole, task, task.pulse);
  std::uint64_t lines = 0;
  char previous = 0;
  for (std::string_view text; !(text = cursor.peek(1).substr(0, end - cursor.offset())).empty();
       cursor.skip(text.size()))
    lines += count_lines(text, previous);
  return lines;
}

}  // namespace

std::uint64_t count_lines(std::string_view text, char& previous) {
  std::uint64_t lines = 0;
  for (const char byte : text) {
    lines += byte == '\r' || (byte == '\n' && previous != '\r') ? 1 : 0;
    previous = byte;
  }
  return lines;
}

PieceReader::PieceReader(const Split& split, TaskMemory& memory, Pulse& pulse)
    : SegmentReader(split, memory, pulse),
      row_offsets_(memory.allocate((kPieceBytes + kScanSlack) * sizeof(std::uint32_t))) {}

std::string_view PieceReader::next_piece(std::size_t size, std::size_t lines) {
  lines_before_piece_ += lines;
  piece_ = {};
  if (cursor_) cursor_->skip(size);
  while (!cursor_ || (piece_ = take_piece()).empty()) {
    FileCursor* const cursor = next_segment();
    if (cursor == nullptr) return {};
    open_segment(*cursor);
  }
  show_as_input(piece_);
  return piece_;
}

void PieceReader::open_segment(FileCursor& cursor) {
  bom_size_ = first_row_offset_ = lines_before_piece_ = 0;
  lines_before_first_row_.reset();
  check_start_of_text(cursor);
  bom_size_ = cursor.offset();
  go_to_first_row(cursor);
  if (cursor.start() == 0) return;
  first_row_offset_ = cursor.offset();
  lines_before_piece_ = 0;
}

void PieceReader::go_to_first_row(FileCursor& cursor) {
  if (cursor.start() == 0) return;
  cursor.seek(std::max(cursor.start(), cursor.offset()));
  for (std::string_view text; cursor.offset() <= cursor.end() && !(text = cursor.peek(1)).empty();) {
    const std::size_t end = first_line_end(text);
    cursor.skip(end);
    if (end != kNoLineEnd) return cursor.skip(next_line(cursor.peek(2).data(), 0));
  }
  cursor.skip(kNoLineEnd);
}

std::string_view PieceReader::take_piece() {
  // The first line begins at 0, though its text begins after the BOM.
  const std::uint64_t last_start = std::max<std::uint64_t>(cursor_->end(), bom_size_);
  if (cursor_->offset() > last_start) return {};
  const std::string_view text = cursor_->peek(kPieceBytes);
  if (text.empty()) return {};
  // One byte is left for the second half of a CRLF.
  const std::string_view window = text.substr(0, std::min(kPieceBytes - 1, last_start - cursor_->offset() + 1));
  std::size_t end = last_line_end(window);
  if (end == kNoLineEnd) end = find_line_end(window.size());
  return cursor_->peek(0).substr(0, next_line(cursor_->peek(0).data(), end));
}

std::string_view PieceReader::extend_piece() {
  const std::size_t size = std::exchange(piece_, {}).size();
  const std::size_t wanted =
      size + std::min(size, std::max(cursor_->memory().limits().max_record, size) - size) / 2 + 1;
  const std::string_view text = cursor_->peek(wanted + 1);
  if (text.size() == size) return {};
  const std::size_t end = find_line_end(std::min(wanted, text.size()) - 1);
  show_as_input(piece_ = cursor_->peek(0).substr(0, next_line(cursor_->peek(0).data(), end)));
  return piece_;
}

std::size_t PieceReader::find_line_end(std::size_t searched) {
  while (true) {
    const std::size_t end = first_line_end(cursor_->peek(0), searched);
    searched = std::min(end, cursor_->peek(0).size());
    cursor_->memory().limits().check_record(searched);
    cursor_->memory().admit_record(searched);
    const std::size_t size = cursor_->peek(searched + 2).size();
    if (end != kNoLineEnd) return end;
    if (size == searched) cursor_->append_line_end();
  }
}

std::uint64_t PieceReader::offset(std::size_t row) const {
  if (!cursor_) return 0;
  const std::uint64_t offset = cursor_->offset() + piece_.size() - from_row(row).size();
  return offset != bom_size_ ? offset : 0;
}

std::string PieceReader::place(std::size_t row) {
  if (!cursor_) return {};
  char previous = 0;
  const std::uint64_t line =
      1 + lines_before_piece_ + count_lines(piece_.substr(0, piece_.size() - from_row(row).size()), previous);
  try {
    static_cast<void>(cursor_->finish());
    if (!lines_before_first_row_)
      lines_before_first_row_ = first_row_offset_ == 0 ? 0 : count_lines_before(cursor_->file(), first_row_offset_);
  } catch (const Error&) {
    return fmt::format("{} at byte {} (the file changed while the job was reading it)", file(), offset(row));
  }
  return fmt::format("{}:{}", file(), *lines_before_first_row_ + line);
}

}  // namespace mr::detail
