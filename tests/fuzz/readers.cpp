#include "fuzz/readers.hpp"

#include <mr/detail/csv.hpp>
#include <mr/detail/json.hpp>
#include <mr/input_formats.hpp>

#include "formats/hadoop/sequence_reader.hpp"
#include "formats/lone_task.hpp"
#include "formats/records/record_reader.hpp"
#include "formats/split_reader.hpp"

namespace mr::test {

using namespace detail;  // NOLINT(google-build-using-namespace)

namespace {

using Texts = std::vector<std::string>;

template <class Parser>
Texts rows_of(Parser&& parser) {
  Texts texts;
  for (auto rows = parser.next_batch(); !rows.empty(); rows = parser.next_batch()) {
    for (const auto& row : rows) {
      TextBuffer text;
      format(text, row, '|');
      texts.emplace_back(text.text());
    }
  }
  return texts;
}

template <class Reader>
Texts texts_of(Reader&& reader) {
  Texts texts;
  while (const std::size_t count = reader.next_batch().size()) {
    for (std::size_t item = 0; item < count; ++item) texts.push_back(reader.text(item));
  }
  return texts;
}

Texts rows_of_slices(SplitFiles& files, const auto& format) {
  Texts texts;
  const auto keep = [&](std::string_view row) { texts.emplace_back(row); };
  while (FileSlice* const file = files.next_slice()) format.read(*file, keep);
  return texts;
}

}  // namespace

Texts read_with(std::string_view reader, const std::string& path, const std::vector<std::uint64_t>& cuts) {
  static LoneTask task(64 << 20);
  InputFile file = file_at(path);
  const bool is_codec = reader == "gzip" || reader == "bzip2" || reader == "zstd" || reader == "lz4" ||
                        reader == "snappy" || reader == "deflate" || reader == "xz";
  if (is_codec) file.compression = compression_named(reader);
  if (reader == "utf-16") file.encoding = reader;
  Split split{{file}};
  for (const std::uint64_t cut : cuts) {
    split.back().end = cut;
    split.push_back({file, cut});
  }
  if (reader == "sequence") return texts_of(SequenceReader(split, task, task.pulse, std::nullopt));
  if (reader == "records") return texts_of(RecordReader(split, task, task.pulse, std::nullopt));
  std::size_t row = 0;
  SplitReader files(split, task, task.pulse, row);
  if (reader == "csv") {
    using Row = std::tuple<std::string_view, std::optional<int>, std::string_view>;
    return rows_of(CsvParser<Row>(files, {.columns = {"a", "n", "b"}}));
  }
  if (reader == "json") {
    using Row = std::tuple<std::string_view, std::optional<std::vector<double>>, std::optional<Timestamp>>;
    return rows_of(parse_json<Row>(files, {"a", "/b/c", "t"}));
  }
  if (reader == "key-values") return rows_of(parse_key_values<std::string_view, std::optional<int>>(files, '\t'));
  if (reader == "delimited") return rows_of_slices(files, Delimited{"aba"});
  if (reader == "fixed") return rows_of_slices(files, FixedLength{3});
  return rows_of(files.lines());
}

}  // namespace mr::test
