#include "formats/records/record_reader.hpp"

#include <fmt/format.h>
#include <mr/detail/record.hpp>

#include "formats/records/record_frames.hpp"
#include "formats/records/row_printer.hpp"

namespace mr::detail {

std::span<const std::string_view> RecordReader::next_batch() {
  constexpr std::size_t kBatchRows = 512;
  rows_.clear();
  while (unread_.empty() && (is_open_ || open_next())) is_open_ = is_open_ && read_block();
  show_as_input(unread_);
  while (!unread_.empty() && rows_.size() < kBatchRows) {
    const Record record = read_record(unread_.data());
    const std::size_t size = static_cast<std::size_t>(record.data - unread_.data()) + record.value_size;
    if (record.key_size != 0 || size > unread_.size()) fail_damaged_row();
    rows_.push_back(record.value());
    unread_.remove_prefix(size);
  }
  return rows_;
}

bool RecordReader::open_next() {
  block_offset_ = 0;
  FileCursor* const file = next_segment();
  if (file == nullptr) return false;
  if (!file->peek(kRecordFileMagic.size()).starts_with(kRecordFileMagic)) throw Error("this is no record file.");
  read_frame(*file, [this](stored::Frame::Reader frame) {
    if (!frame.isHeader()) fail_damaged_row();
    const auto header = frame.getHeader();
    if (header.getVersion() > kRecordFileVersion) throw Error("this record file is from a later version of libmr.");
    facts_ = {std::string(as_view(header.getType())), header.getPart(), header.getParts()};
  });
  if (wanted_ && facts_.type != *wanted_)
    throw Error(fmt::format("the file holds rows of type {:?}, and is read as {:?}.", facts_.type, *wanted_));
  if (file->start() != 0) file->seek(std::max(file->start(), file->offset()));
  is_open_ = file->start() == 0 || find_frame(*file, file->end());
  return true;
}

bool RecordReader::read_block() {
  block_offset_ = cursor_->offset();
  // Also for the next segment's first frame, which that would pass over if it were damaged.
  check_frame_start(*cursor_);
  if (block_offset_ >= cursor_->end()) return false;
  bool is_end = false;
  frame_ = {};
  frame_ = read_frame(*cursor_, [&](stored::Frame::Reader frame) {
    is_end = frame.isEnd();
    if (is_end) {
      facts_.rows = frame.getEnd().getRows();
      facts_.is_sorted_by_key = frame.getEnd().getIsSortedByKey();
      facts_.is_hash_partitioned = frame.getEnd().getIsHashPartitioned();
    } else if (frame.isBlock()) {
      unread_ = unpacked(as_view(frame.getBlock().getCodec()), as_view(frame.getBlock().getRows()));
    } else {
      fail_damaged_row();
    }
  });
  if (is_end && !cursor_->peek(1).empty()) throw Error("other data follows the end of the record file.");
  return !is_end;
}

std::string_view RecordReader::unpacked(std::string_view codec, std::string_view stored) {
  if (codec != last_codec_) {
    try {
      codec_ = make_decompressor(compression_named(codec));
    } catch (const UsageError&) {
      throw Error(fmt::format("libmr does not have the codec {}.", detail::in_quotes(codec)));
    }
    last_codec_ = codec;
  }
  if (!codec_) return stored;
  plain_.clear();
  decompress_all(*codec_, stored, plain_, cursor_->size_limit());
  const std::size_t size = plain_.size();
  return {plain_.append(kPadding, '\0').data(), size};
}

std::string RecordReader::text(std::size_t item) {
  TextBuffer text;
  RowPrinter(facts_.type).print(text, rows_.at(item));
  return std::string(text.text());
}

}  // namespace mr::detail
