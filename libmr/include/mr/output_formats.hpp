/// Formats for Dataset::write. Where `compression` is unset, --compress applies.
#pragma once

#include <mr/detail/file_writers.hpp>
#include <mr/detail/json.hpp>
#include <mr/detail/row_writers.hpp>

namespace mr {

/// Lines of tab-separated fields. A row of several fields fails the job if a line break or a tab in one would make it
/// read back as other rows or fields.
struct TextFormat {
  static constexpr std::string_view kName = "write_text";

  std::optional<Compression> compression{};
  std::optional<bool> verbatim{};  ///< Write such rows as they are. If unset, `-D text.verbatim` says.

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    return detail::LineWriter(part, compression,
                              detail::TextRowWriter(verbatim ? *verbatim : part.setting("text.verbatim")));
  }
};

/// RFC 4180. Nested structs and pairs give a column for each of their fields. Text that a spreadsheet would run as a
/// formula gets a leading apostrophe, which Job::read_csv takes off again.
struct CsvFormat {
  static constexpr std::string_view kName = "write_csv";

  std::vector<std::string> columns{};  ///< A header for each file, unless it is empty.
  char delimiter = ',';
  std::optional<Compression> compression{};
  std::optional<bool> verbatim{};  ///< Add no apostrophes. If unset, `-D csv.verbatim` says.

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    if (!columns.empty()) detail::check_name_count("CsvFormat", columns.size(), detail::column_count<T>());
    detail::LineWriter writer(
        part, compression, detail::CsvRowWriter(part, delimiter, verbatim ? *verbatim : part.setting("csv.verbatim")));
    if (!columns.empty()) writer.add(detail::CsvHeader{columns});
    return writer;
  }
};

/// A JSON object on each line.
struct JsonFormat {
  static constexpr std::string_view kName = "write_json";

  std::vector<std::string> fields;  ///< The name of each of the row's fields.
  std::optional<Compression> compression{};

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    static_assert(detail::Product<T>, "JsonFormat needs rows that are plain structs, pairs or tuples.");
    detail::check_name_count("JsonFormat", fields.size(), detail::kFieldCount<T>);
    return detail::LineWriter(
        part, compression, [starts = detail::json_member_starts(fields)](detail::ByteSink& out, const T& row) {
          auto start = starts.begin();
          std::apply([&](const auto&... all) { ((out.append(*start++), detail::write_json(out, all)), ...); },
                     detail::tie_fields(row));
          out.put('}');
        });
  }
};

/// Hadoop's SequenceFile, of pairs.
struct SequenceFormat {
  static constexpr std::string_view kName = "write_sequence";

  std::optional<Compression> compression{};
  bool compress_each_record = false;  ///< In place of blocks of records.
  /// By default Text for strings, and IntWritable or LongWritable for integers.
  std::optional<Writable> key_class{};
  std::optional<Writable> value_class{};

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    return detail::PairWriter{detail::make_sequence_writer(part, layout_for<T>(part))};
  }

  template <class T>
  [[nodiscard]] detail::SequenceLayout layout_for(const detail::OutputPart& part) const {
    static_assert(detail::Pair<T>, "Hadoop's files need rows that are std::pair<Key, Value>.");
    return {{detail::chosen_class(detail::writable_of<typename T::first_type>(), key_class),
             detail::chosen_class(detail::writable_of<typename T::second_type>(), value_class)},
            compression.value_or(part.compression),
            compress_each_record};
  }
};

/// Hadoop's MapFile, of pairs that come in the order of their keys: see mr::MapFiles.
struct MapFileFormat {
  static constexpr std::string_view kName = "write_map_file";

  SequenceFormat data{};

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    return detail::PairWriter{detail::make_map_file_writer(part, data.layout_for<T>(part))};
  }
};

/// libmr's own file of rows of any type, for Job::read_records.
struct RecordFormat {
  static constexpr std::string_view kName = "write_records";

  std::optional<Compression> compression{};

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    return detail::RowWriter<T>(part, compression.value_or(part.compression));
  }
};

/// Another format, without the parts that have no rows.
template <class Format>
struct Lazy {
  static constexpr std::string_view kName = Format::kName;

  Format format;

  template <class T>
  [[nodiscard]] auto open(detail::OutputPart& part) const {
    return detail::LazyWriter<T, Format>(part, format);
  }
};
template <class Format>
Lazy(Format) -> Lazy<Format>;

}  // namespace mr
