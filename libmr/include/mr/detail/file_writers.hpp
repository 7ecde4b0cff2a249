/// The typed ends of the writers. Each has `add(row)` and `finish()`.
#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/hash.hpp>
#include <mr/detail/output_file.hpp>
#include <mr/detail/record.hpp>
#include <mr/detail/task.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/detail/type_name.hpp>
#include <mr/writable.hpp>

namespace mr::detail {

/// Throws UsageError unless there is a name for each field.
void check_name_count(std::string_view owner, std::size_t names, std::size_t fields);

template <class WriteRow>
class LineWriter {
 public:
  LineWriter(OutputPart& part, std::optional<Compression> compression, WriteRow write_row)
      : file_(part.create("", compression.value_or(part.compression))), write_row_(std::move(write_row)) {}

  template <class T>
  [[gnu::always_inline]] void add(const T& row) {
    OutputFile& file = *file_;
    write_row_(file, row);
    file.put('\n');
  }
  void finish() { file_->finish(); }

 private:
  std::unique_ptr<OutputFile> file_;
  WriteRow write_row_;
};

/// `{"a":`, `,"b":`, ...
std::vector<std::string> json_member_starts(const std::vector<std::string>& names);

/// `wanted` if that is set. Throws UsageError unless it is like `natural`.
Writable chosen_class(Writable natural, std::optional<Writable> wanted);

struct SequenceLayout {
  WritableClasses classes;
  Compression compression = Compression::none;
  bool compress_each_record = false;
};

class PairFile {
 public:
  PairFile() = default;
  PairFile(const PairFile&) = delete;
  PairFile& operator=(const PairFile&) = delete;
  virtual ~PairFile() = default;

  virtual void add(const WritablePair& pair) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<PairFile> make_sequence_writer(OutputPart& part, const SequenceLayout& layout);
std::unique_ptr<PairFile> make_map_file_writer(OutputPart& part, const SequenceLayout& layout);

struct PairWriter {
  std::unique_ptr<PairFile> file;

  void add(const auto& pair) const { file->add({to_writable(pair.first), to_writable(pair.second)}); }
  void finish() const { file->finish(); }
};

/// Takes records with an empty key, and a row as their value.
class RecordFile : public ByteSink {
 public:
  /// For pairs, while `wants_keys`: the file notes whether they are in order, and in their hash partition.
  virtual void note_key(std::string_view encoded) = 0;
  virtual void finish() = 0;

  bool wants_keys = true;
};

std::unique_ptr<RecordFile> make_record_writer(OutputPart& part, const std::string& type, Compression compression);

template <class T>
class RowWriter {
 public:
  RowWriter(OutputPart& part, Compression compression)
      : file_(make_record_writer(part, type_name<T, Role::value>(), compression)) {}

  void add(const T& row) {
    const std::size_t bound = encoded_bound<Role::value>(row);
    char* const header = file_->reserve(kLongHeader + bound);
    const Record record = write_record(
        header, 0, bound, [](char* to) { return to; }, [&](char* to) { return encode<Role::value>(to, row); });
    file_->add_record(header, header + (record.end() - header));
    if constexpr (Pair<T>) {
      if (!file_->wants_keys) return;
      char* const key = key_.reserve(encoded_bound<Role::key>(row.first));
      file_->note_key({key, encode<Role::key>(key, row.first)});
    }
  }
  void finish() { file_->finish(); }

 private:
  std::unique_ptr<RecordFile> file_;
  TextBuffer key_;
};

/// Opens the format's writer for the first row.
template <class T, class Format>
class LazyWriter {
 public:
  LazyWriter(OutputPart& part, Format format) : part_(part), format_(std::move(format)) {}

  void add(const T& row) {
    if (!writer_) writer_.reset(new Writer(format_.template open<T>(part_)));
    writer_->add(row);
  }
  void finish() {
    if (writer_) writer_->finish();
  }

 private:
  using Writer = decltype(std::declval<const Format&>().template open<T>(std::declval<OutputPart&>()));

  OutputPart& part_;
  Format format_;
  std::unique_ptr<Writer> writer_;
};

/// Ends a chain in a task's part of an output.
template <class T, class Format>
class FileSink {
 public:
  FileSink(Task& task, OutputId output, const Format& format)
      : task_(task), writer_(format.template open<T>(task.output_part(output))) {}

  [[gnu::always_inline]] void add(const T& row) {
    writer_.add(row);
    ++rows_;
  }
  void settle() {}
  void close() {
    writer_.finish();
    task_.count_output(rows_, 0);
  }

 private:
  Task& task_;
  decltype(std::declval<const Format&>().template open<T>(std::declval<OutputPart&>())) writer_;
  std::uint64_t rows_ = 0;
};

}  // namespace mr::detail
