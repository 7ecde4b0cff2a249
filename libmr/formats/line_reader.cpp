#include "formats/line_reader.hpp"

#include <fmt/core.h>
#include <mr/detail/bytes.hpp>

#include <algorithm>
#include <cstring>

#include "formats/scan.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kNoLineEnd = std::string_view::npos;
constexpr std::size_t kReadBytes = 256 << 10;  // Stays in the second-level cache.
constexpr std::string_view kBom = "\xEF\xBB\xBF";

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

/// `previous` is the byte before the text, and becomes its last.
std::uint64_t count_lines(std::string_view text, char& previous) {
  std::uint64_t lines = 0;
  for (const char byte : text) {
    lines += byte == '\r' || (byte == '\n' && previous != '\r') ? 1 : 0;
    previous = byte;
  }
  return lines;
}

std::uint64_t count_lines_before(const InputFile& input, std::uint64_t end) {
  const File file = input.open();
  std::vector<char> buffer(kReadBytes);
  std::uint64_t lines = 0;
  char previous = 0;
  for (std::uint64_t at = 0;
       const std::size_t count = file.read_at(at, {buffer.data(), std::min(kReadBytes, end - at)}); at += count) {
    lines += count_lines({buffer.data(), count}, previous);
  }
  return lines;
}

}  // namespace

LineReader::LineReader(const Split& split, TaskMemory& memory, Pulse& pulse)
    : split_(split),
      memory_(memory),
      pulse_(pulse),
      buffer_(memory.allocate(kReadBytes + kPieceBytes + 1)),
      row_offsets_(memory.allocate((kPieceBytes + kScanSlack) * sizeof(std::uint32_t))),
      segment_(split.begin()) {}

LineReader::~LineReader() { current_input = {}; }

std::span<std::uint32_t> LineReader::row_offsets() {
  return {reinterpret_cast<std::uint32_t*>(row_offsets_.data()), kPieceBytes + kScanSlack};
}

std::string_view LineReader::next_piece(std::size_t lines_in_last) {
  lines_before_piece_ += lines_in_last;
  consume(std::exchange(piece_, {}).size());
  for (; segment_ != split_.end(); close_segment()) {
    if (!stored_) open_segment();
    piece_ = take_piece();
    if (!piece_.empty()) break;
  }
  current_input = {reinterpret_cast<std::uintptr_t>(piece_.data()), piece_.size()};
  return piece_;
}

void LineReader::open_segment() {
  stored_.emplace(segment_->file, segment_->start, pulse_);
  if (segment_->file.compression == Compression::gzip) decompressed_ = gunzip(*stored_);
  at_end_of_file_ = false;
  unread_ = buffer_.view().substr(0, 0);
  unread_offset_ = segment_->start;
  bom_size_ = first_line_offset_ = lines_before_piece_ = 0;
  if (segment_->start == 0) return check_start_of_file();
  skip_partial_line();
  first_line_offset_ = unread_offset_;
}

void LineReader::close_segment() {
  stored_->check_unchanged();
  bytes_read_ += std::min(stored_->offset(), segment_->end) - segment_->start;
  decompressed_.reset();
  stored_.reset();
  ++segment_;
}

void LineReader::check_start_of_file() {
  fill(kBom.size());
  if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")) {
    throw Error(
        "the file is UTF-16, and libmr reads UTF-8.\nSave it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8.");
  }
  if (unread_.starts_with("\x1F\x8B\x08"))
    throw Error("this is gzip data, but not named .gz.\nRename it, or pipe it through zcat.");
  if (unread_.starts_with(kBom)) consume(bom_size_ = kBom.size());
}

void LineReader::skip_partial_line() {
  while (unread_offset_ <= segment_->end) {
    fill(1);
    const std::size_t end = first_line_end(unread_);
    if (end == kNoLineEnd && at_end_of_file_) break;
    consume(std::min(end, unread_.size()));
    if (end == kNoLineEnd) continue;
    fill(2);
    return consume(next_line(unread_.data(), 0));
  }
  consume(unread_.size());
}

std::string_view LineReader::take_piece() {
  // The first line begins at 0, though its text begins after the BOM.
  const std::uint64_t last_start = std::max<std::uint64_t>(segment_->end, bom_size_);
  if (unread_offset_ > last_start) return {};
  fill(kPieceBytes);
  if (unread_.empty()) return {};
  // One byte is left for the second half of a CRLF.
  const std::string_view window = unread_.substr(0, std::min(kPieceBytes - 1, last_start - unread_offset_ + 1));
  std::size_t end = last_line_end(window);
  if (end == kNoLineEnd) end = find_end_of_long_line(window.size());
  return unread_.substr(0, next_line(unread_.data(), end));
}

std::size_t LineReader::find_end_of_long_line(std::size_t searched) {
  while (true) {
    const std::size_t end = first_line_end(unread_, searched);
    searched = std::min(end, unread_.size());
    memory_.limits().check_record(searched);
    memory_.admit_record(searched);
    if (end == kNoLineEnd && at_end_of_file_) {
      buffer_.data()[unread_.end() - buffer_.data()] = '\n';
      unread_ = {unread_.data(), searched + 1};
      return searched;
    }
    fill(searched + 2);
    if (end != kNoLineEnd) return end;
  }
}

void LineReader::fill(std::size_t wanted) {
  if (unread_.size() >= wanted || at_end_of_file_) return;
  if (buffer_.size() <= unread_.size() + kReadBytes) {
    const Buffer outgrown = std::exchange(
        buffer_, memory_.allocate(std::min(2 * unread_.size(), memory_.limits().max_record) + 2 * kReadBytes));
    std::memcpy(buffer_.data(), unread_.data(), unread_.size());
  } else if (unread_.data() != buffer_.data()) {
    std::memmove(buffer_.data(), unread_.data(), unread_.size());
  }
  unread_ = {buffer_.data(), unread_.size()};
  ByteReader& source = decompressed_ ? *decompressed_ : *stored_;
  while (unread_.size() < wanted && !at_end_of_file_) {
    const std::size_t size = unread_.size();
    const std::size_t count = source.read({buffer_.data() + size, std::min(kReadBytes, buffer_.size() - 1 - size)});
    unread_ = {buffer_.data(), size + count};
    at_end_of_file_ = count == 0;
  }
  buffer_.data()[unread_.size()] = 0;
}

void LineReader::consume(std::size_t size) {
  unread_.remove_prefix(size);
  unread_offset_ += size;
}

std::size_t LineReader::row_offset(std::size_t row) const {
  return piece_.empty() ? 0 : load<std::uint32_t>(row_offsets_.data() + row * sizeof(std::uint32_t));
}

std::uint64_t LineReader::offset(std::size_t row) const {
  const std::uint64_t offset = unread_offset_ + row_offset(row);
  return stored_ && offset != bom_size_ ? offset : 0;
}

std::string LineReader::place(std::size_t row) const {
  if (!stored_) return {};
  char previous = 0;
  std::uint64_t line = 1 + lines_before_piece_ + count_lines(piece_.substr(0, row_offset(row)), previous);
  try {
    stored_->check_unchanged();
    if (first_line_offset_ != 0) line += count_lines_before(segment_->file, first_line_offset_);
  } catch (const PlacedError&) {
    return fmt::format("{} at byte {} (the file changed while the job was reading it)", file(), offset(row));
  }
  return fmt::format("{}:{}", file(), line);
}

}  // namespace mr::detail
