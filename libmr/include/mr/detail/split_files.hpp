/// What the typed parser of a map task gets from the engine.
#pragma once

#include <mr/detail/findings.hpp>
#include <mr/input.hpp>
#include <mr/writable.hpp>

#include <functional>
#include <span>

namespace mr::detail {

/// The files of a source, and what its format means for finding and cutting them.
struct FileList {
  enum class Kind {
    text,      ///< Can be cut anywhere, and may have an encoding.
    bytes,     ///< Can be cut anywhere.
    sequence,  ///< The same, and a MapFile stands for its data.
  };

  Input input{std::vector<std::string>{}};
  Kind kind = Kind::text;
  bool is_splittable = true;
};

/// Gives the items of a task's files some at a time. They are padded, and valid until the next call.
template <class Item>
class BatchSource {
 public:
  BatchSource() = default;
  BatchSource(const BatchSource&) = delete;
  BatchSource& operator=(const BatchSource&) = delete;
  virtual ~BatchSource() = default;

  /// None at the end.
  virtual std::span<const Item> next_batch() = 0;
};

using TextPair = std::pair<std::string_view, std::string_view>;

class CsvSource;
struct CsvSchema;
class JsonSource;

/// A task's files, to be opened in one format.
class SplitFiles {
 public:
  explicit SplitFiles(std::size_t& current_row) : row(current_row) {}
  SplitFiles(const SplitFiles&) = delete;
  SplitFiles& operator=(const SplitFiles&) = delete;
  virtual ~SplitFiles() = default;

  /// Without their endings.
  virtual BatchSource<std::string_view>& lines() = 0;
  virtual CsvSource& csv(const CsvSchema& schema) = 0;
  virtual JsonSource& json(const std::vector<std::string>& fields) = 0;
  /// The pairs of SequenceFiles whose classes are like these.
  virtual BatchSource<WritablePair>& sequence(WritableClasses classes) = 0;
  /// Those of any classes.
  virtual BatchSource<TextPair>& sequence_as(WritableAs form) = 0;
  /// The encoded rows of record files of that type.
  virtual BatchSource<std::string_view>& records(const std::string& type) = 0;
  /// The next file as it is; null at the end.
  virtual FileSlice* next_slice() = 0;

  [[nodiscard]] virtual bool skips_bad_records() const = 0;
  /// Called while handling the BadRecord of the current row. Rethrows it unless the row may be skipped.
  virtual void reject() = 0;
  /// Counts a line that holds no row.
  void skip_empty() { ++empty_rows; }

  /// The current item of the source's batch is number `first_row + row`.
  std::size_t first_row = 0;
  std::size_t& row;
  std::uint64_t empty_rows = 0;
  std::uint64_t header_rows = 0;
  Findings findings;
};

/// The offset of the line after the one that ends at `end`.
inline std::size_t next_line(const char* text, std::size_t end) {
  return end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
}

}  // namespace mr::detail
