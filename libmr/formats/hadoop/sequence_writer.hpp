#pragma once

#include "codecs/codec.hpp"
#include "formats/hadoop/sequence_header.hpp"

namespace mr::detail {

class SequenceWriter final : public PairFile {
 public:
  /// `task` helps to make the file's marker its own.
  SequenceWriter(std::unique_ptr<OutputFile> file, const SequenceLayout& layout, std::uint32_t task,
                 Settings metadata = {});

  void add(const WritablePair& pair) override;
  void finish() override;

  /// From where a reader gets to the last pair that was added.
  [[nodiscard]] std::uint64_t last_offset() const { return last_offset_; }
  /// About the most that it holds beside its file.
  [[nodiscard]] std::size_t memory() const;

 private:
  static constexpr std::size_t kBlockBytes = 1'000'000;

  void write_header();
  void write_record();
  void write_block();

  std::unique_ptr<OutputFile> file_;
  SequenceHeader header_;
  std::uint32_t task_;
  std::unique_ptr<Compressor> codec_;
  /// The lengths of the keys, the keys, the lengths of the values, and the values, that are not written yet.
  std::array<std::string, 4> buffers_;
  std::int64_t buffered_ = 0;
  std::string stored_;
  std::string lengths_;
  std::uint64_t last_sync_ = 0;
  std::uint64_t last_offset_ = 0;
};

}  // namespace mr::detail
