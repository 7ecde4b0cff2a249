#pragma once

#include <mr/detail/split_files.hpp>

#include "codecs/codec.hpp"
#include "formats/hadoop/sequence_header.hpp"
#include "formats/segment_reader.hpp"

namespace mr::detail {

/// The pairs of SequenceFiles. One belongs to the segment with the first byte of the last sync before it.
class SequenceReader final : public SegmentReader, public BatchSource<WritablePair> {
 public:
  /// Without `wanted`, any classes will do.
  SequenceReader(const Split& split, TaskMemory& memory, Pulse& pulse, std::optional<WritableClasses> wanted)
      : SegmentReader(split, memory, pulse), wanted_(wanted) {}

  std::span<const WritablePair> next_batch() override;

  /// Reads the next file's header. False at the end.
  bool open_next();
  [[nodiscard]] const SequenceHeader& header() const { return header_; }
  /// True if its file is still open, and it holds no more memory than a small buffer.
  [[nodiscard]] bool is_cheap_to_keep() const { return cursor_ && !codec_ && cursor_->holds_little(); }
  [[nodiscard]] std::uint64_t position() const { return cursor_->offset(); }
  /// To a record, or to the sync before a block, in order to read about `bytes` from there. Throws if the file has
  /// changed.
  void seek(std::uint64_t offset, std::size_t bytes);

  /// Of the record, or of its block.
  [[nodiscard]] std::uint64_t offset(std::size_t item) const override {
    return item < offsets_.size() ? offsets_[item] : SegmentReader::offset(item);
  }
  /// As Hadoop prints it.
  [[nodiscard]] std::string text(std::size_t item) override;
  void print(ByteSink& out, const WritablePair& pair) const;

 private:
  static constexpr std::size_t kBatchPairs = 256;

  /// False if the segment has ended.
  bool pass_sync();
  bool read_records();
  bool read_block();
  void take_from_block();
  void decompress(std::string_view stored, std::string& plain);

  std::optional<WritableClasses> wanted_;
  SequenceHeader header_{};
  std::string sync_;
  std::unique_ptr<Decompressor> codec_;
  bool is_open_ = false;
  std::size_t batch_pairs_ = kBatchPairs;
  std::vector<WritablePair> pairs_;
  std::vector<std::uint64_t> offsets_;

  /// The lengths of the keys, the keys, the lengths of the values, and the values. Or only the last, of a batch.
  std::array<std::string, 4> buffers_;
  std::array<std::string_view, 4> unread_;
  std::size_t left_in_block_ = 0;
  std::uint64_t block_offset_ = 0;
};

std::unique_ptr<BatchSource<TextPair>> as_text_pairs(SequenceReader& reader, WritableAs form);

}  // namespace mr::detail
