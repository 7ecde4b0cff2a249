#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/split_files.hpp>

#include "codecs/codec.hpp"
#include "formats/segment_reader.hpp"

namespace mr::detail {

inline constexpr std::string_view kRecordFileMagic = "\x89MRREC\r\n";

/// What a record file says of itself. The last three are known once its end has been read.
struct RecordFileFacts {
  std::string type;
  std::uint32_t part = 0;
  std::uint32_t parts = 0;
  std::uint64_t rows = 0;
  bool is_sorted_by_key = false;
  bool is_hash_partitioned = false;
};

/// The encoded rows of record files.
class RecordReader final : public SegmentReader, public BatchSource<std::string_view> {
 public:
  /// Without a `type`, any will do.
  RecordReader(const Split& split, TaskMemory& memory, Pulse& pulse, std::optional<std::string> type)
      : SegmentReader(split, memory, pulse), wanted_(std::move(type)) {}

  std::span<const std::string_view> next_batch() override;

  /// Of the last file that was opened.
  [[nodiscard]] const RecordFileFacts& facts() const { return facts_; }
  /// Of the row's block.
  [[nodiscard]] std::uint64_t offset(std::size_t /*item*/) const override { return block_offset_; }
  [[nodiscard]] std::string text(std::size_t item) override;

 private:
  bool open_next();
  /// False if the segment has ended.
  bool read_block();
  std::string_view unpacked(std::string_view codec, std::string_view stored);

  std::optional<std::string> wanted_;
  RecordFileFacts facts_;
  bool is_open_ = false;
  std::uint64_t block_offset_ = 0;
  Buffer frame_;
  std::string last_codec_ = "none";
  std::unique_ptr<Decompressor> codec_;
  std::string plain_;
  std::string_view unread_;
  std::vector<std::string_view> rows_;
};

}  // namespace mr::detail
