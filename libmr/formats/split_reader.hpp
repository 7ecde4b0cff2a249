#pragma once

#include <mr/detail/split_files.hpp>
#include <mr/detail/task.hpp>

#include "counters/tally.hpp"
#include "formats/segment_reader.hpp"

namespace mr::detail {

/// Opens a split in the format that its parser asks for, and knows where the current row came from.
class SplitReader final : public SplitFiles {
 public:
  /// Called while handling the BadRecord of a row, with its place and its text. Throws unless it is skipped.
  using Reject = std::function<void(const std::function<std::string()>&, const std::string&)>;

  /// Without `reject`, no row is skipped.
  SplitReader(const Split& split, TaskMemory& memory, Pulse& pulse, std::size_t& current_row, Reject reject = {});
  ~SplitReader() override;

  BatchSource<std::string_view>& lines() override;
  CsvSource& csv(const CsvSchema& schema) override;
  JsonSource& json(const std::vector<std::string>& fields) override;
  BatchSource<WritablePair>& sequence(WritableClasses classes) override;
  BatchSource<TextPair>& sequence_as(WritableAs form) override;
  BatchSource<std::string_view>& records(const std::string& type) override;
  FileSlice* next_slice() override;

  [[nodiscard]] bool skips_bad_records() const override { return reject_ != nullptr; }
  void reject() override;

  [[nodiscard]] RowPlace row_place() const {
    return reader_ ? RowPlace{reader_->file(), reader_->offset(first_row + row)} : RowPlace{};
  }
  /// For people; empty if no file is open.
  [[nodiscard]] std::string place() const { return reader_ ? reader_->place(first_row + row) : ""; }
  [[nodiscard]] double share_read() const { return reader_ ? reader_->share_before(row_place().offset) : 0; }
  void add_counts(Tally& tally) const;

 private:
  template <class Reader, class... Arguments>
  Reader& open(Arguments&&... arguments);

  const Split& split_;
  TaskMemory& memory_;
  Pulse& pulse_;
  Reject reject_;
  std::unique_ptr<SegmentReader> reader_;
  std::unique_ptr<JsonSource> json_;
  std::unique_ptr<BatchSource<TextPair>> text_pairs_;
};

}  // namespace mr::detail
