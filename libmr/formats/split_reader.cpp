#include "formats/split_reader.hpp"

#include "formats/csv/csv_reader.hpp"
#include "formats/hadoop/sequence_reader.hpp"
#include "formats/json/json_reader.hpp"
#include "formats/line_reader.hpp"
#include "formats/records/record_reader.hpp"

namespace mr::detail {

SplitReader::SplitReader(const Split& split, TaskMemory& memory, Pulse& pulse, std::size_t& current_row, Reject reject)
    : SplitFiles(current_row), split_(split), memory_(memory), pulse_(pulse), reject_(std::move(reject)) {}

SplitReader::~SplitReader() = default;

template <class Reader, class... Arguments>
Reader& SplitReader::open(Arguments&&... arguments) {
  reader_ = std::make_unique<Reader>(split_, memory_, pulse_, std::forward<Arguments>(arguments)...);
  return static_cast<Reader&>(*reader_);
}

BatchSource<std::string_view>& SplitReader::lines() { return open<LineReader>(); }
CsvSource& SplitReader::csv(const CsvSchema& schema) { return open<CsvReader>(schema, *this); }
JsonSource& SplitReader::json(const std::vector<std::string>& fields) {
  return *(json_ = make_json_source(lines(), fields, findings, memory_));
}
BatchSource<WritablePair>& SplitReader::sequence(WritableClasses classes) { return open<SequenceReader>(classes); }
BatchSource<TextPair>& SplitReader::sequence_as(WritableAs form) {
  return *(text_pairs_ = as_text_pairs(open<SequenceReader>(std::nullopt), form));
}
BatchSource<std::string_view>& SplitReader::records(const std::string& type) { return open<RecordReader>(type); }
FileSlice* SplitReader::next_slice() { return (reader_ ? *reader_ : open<SegmentReader>()).next_segment(); }

void SplitReader::reject() {
  if (!reject_) throw;
  reject_([this] { return place(); }, reader_->text(first_row + row));
}

void SplitReader::add_counts(Tally& tally) const {
  for (const Builtin counter : {Builtin::BYTES_READ, Builtin::FILE_BYTES_READ})
    tally[counter] += reader_ ? reader_->bytes_read() : 0;
  tally[Builtin::EMPTY_ROWS_SKIPPED] += empty_rows;
  tally[Builtin::HEADER_ROWS_SKIPPED] += header_rows;
}

}  // namespace mr::detail
