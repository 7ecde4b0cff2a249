/// Parses CSV into structs: plain rows straight from the positions of their delimiters, others cell by cell.
#pragma once

#include <mr/config.hpp>
#include <mr/detail/parse.hpp>
#include <mr/detail/split_files.hpp>
#include <mr/error.hpp>

namespace mr::detail {

/// Adds the -D settings to what the job has set. Throws UsageError if the result makes no sense.
CsvOptions resolve(CsvOptions options, const Config& config, std::size_t fields);

inline TimeFormat time_format_of(const CsvOptions& options) {
  return TimeFormat(options.time_format.value_or(""), options.date_order.value_or(DateOrder::ymd));
}

/// As `parse_into`, but only a cell without data is null. Programs that hold all numbers as floats write a whole one as
/// 12.0 or 1e+05. In 1.000 the point may group thousands, and Excel's 1.23457E+11 has lost its last digits.
template <bool Padded, class F>
bool parse_cell(std::string_view cell, F& value, const TimeFormat& times) {
  if constexpr (Optional<F>) {
    if (cell.data() != nullptr) return parse_cell<Padded>(cell, value.emplace(), times);
    value.reset();
    return true;
  } else if constexpr (Integer<F>) {
    return parse_into<Padded>(cell, value) ||
           (!cell.ends_with(".000") && cell.find("E+") == std::string_view::npos && parse_whole_number(cell, value));
  } else {
    return parse_into<Padded>(cell, value, &times);
  }
}

/// What the engine has to know of a field, to tell how a file is laid out.
struct CsvColumn {
  enum class Kind { text, real, time, other };

  template <class F>
  static CsvColumn of() {
    using Value = ValueOf<F>;
    const auto accepts = [](std::string_view cell, const TimeFormat& times) {
      F value{};
      return parse_cell<false>(cell, value, times);
    };
    return {Text<Value>                       ? Kind::text
            : std::is_floating_point_v<Value> ? Kind::real
            : TimePoint<Value>                ? Kind::time
                                              : Kind::other,
            Optional<F>, accepts, expectation<F>};
  }

  Kind kind;
  bool is_optional;
  bool (*accepts)(std::string_view, const TimeFormat&);
  std::string (*expected)();
};

struct CsvSchema {
  CsvOptions options;
  std::vector<CsvColumn> columns;
  std::vector<std::string> names_in_job{};  ///< The options' columns, before any was renamed by a setting.
  TimeFormat times = time_format_of(options);
};

/// Some whole lines of a CSV file, and how far they are parsed.
struct CsvPiece {
  const char* text = nullptr;
  std::size_t size = 0;
  std::size_t at = 0;
  /// The offsets of the delimiters, quotes and line ends from `at` on. After them, one for each column of its last
  /// byte.
  const std::uint32_t* mark = nullptr;
  char delimiter = ',';
  bool may_be_plain = false;  ///< The file's columns are just the row's fields, as they are.
  std::size_t lines = 0;      ///< Before `at`.
  /// Where the parser notes the offset of each row that it makes. It has room for a row per byte.
  std::uint32_t* row_offsets = nullptr;
};

/// The part of reading CSV that does not depend on the row type.
class CsvSource {
 public:
  CsvSource() = default;
  CsvSource(const CsvSource&) = delete;
  CsvSource& operator=(const CsvSource&) = delete;
  virtual ~CsvSource() = default;

  /// Moves to the next piece. False at the end.
  virtual bool next_piece() = 0;
  /// Moves past the next row by every rule, or ends the piece if the row goes on in the next. Returns a padded cell for
  /// each field, valid until the next piece, or none if there is no row. Throws BadRecord if the row is malformed, and
  /// Error if it is not known where it ends.
  virtual std::span<const std::string_view> split() = 0;
  /// For a cell of that row that does not parse. Throws a BadRecord that says so, unless all of its cells are empty.
  virtual void fail(std::size_t field) = 0;

  CsvPiece piece;
};

template <Product T>
class CsvParser {
 public:
  CsvParser(SplitFiles& files, const CsvOptions& options, const std::vector<std::string>& names_in_job = {})
      : files_(files),
        source_(files.csv({options, columns(FieldIndexes<T>{}), names_in_job})),
        times_(time_format_of(options)) {}

  std::span<const T> next_batch() {
    std::size_t count = 0;
    while (count == 0 && source_.next_piece()) {
      for (const CsvPiece& piece = source_.piece; piece.at < piece.size;) {
        if (piece.may_be_plain && piece.text[piece.at] != '"') count = parse_plain_rows(count);
        if (piece.at < piece.size) count += parse_carefully(count, FieldIndexes<T>{}) ? 1U : 0U;
      }
    }
    return {rows_.data(), count};
  }

 private:
  static constexpr std::size_t kColumns = kFieldCount<T>;

  template <std::size_t... I>
  static std::vector<CsvColumn> columns(std::index_sequence<I...> /*columns*/) {
    return {CsvColumn::of<Field<T, I>>()...};
  }

  T& row_at(std::size_t count) {
    if (count == rows_.size()) [[unlikely]]
      rows_.resize(2 * count + 1);
    return rows_[count];
  }

  /// Stops at the first row that is not plain. Returns how many rows there are then.
  std::size_t parse_plain_rows(std::size_t count) {
    CsvPiece piece = source_.piece;
    const std::size_t before = count;
    while (piece.at < piece.size && parse_plain(piece, row_at(count), FieldIndexes<T>{})) {
      piece.row_offsets[count++] = static_cast<std::uint32_t>(piece.at);
      const std::size_t end = piece.mark[kColumns - 1];
      piece.at = next_line(piece.text, end);
      piece.mark += kColumns - 1 + (piece.at - end);
    }
    source_.piece.at = piece.at;
    source_.piece.mark = piece.mark;
    source_.piece.lines += count - before;
    return count;
  }

  /// False unless the row has the right delimiters, no quotes, no blanks to trim and no bad field.
  template <std::size_t... I>
  [[gnu::always_inline]] bool parse_plain(const CsvPiece& piece, T& row, std::index_sequence<I...> /*columns*/) const {
    const char* const text = piece.text;
    const std::uint32_t* const mark = piece.mark;
    const char last = text[mark[kColumns - 1]];
    if (!((I + 1 == kColumns || text[mark[I]] == piece.delimiter) && ...) || (last != '\n' && last != '\r'))
      return false;
    if (mark[kColumns - 1] - piece.at < kColumns) return false;
    return (parse_plain_field({text + (I == 0 ? piece.at : (mark - 1)[I] + 1), text + mark[I]}, field_of<I>(row)) &&
            ...);
  }

  /// An apostrophe may guard a formula, and a backslash begin the null word \N.
  template <class F>
  [[gnu::always_inline]] bool parse_plain_field(std::string_view text, F& value) const {
    const auto solid = [](char c) { return static_cast<unsigned char>(c) > ' '; };
    const auto is_as_written = [&](char first) {
      return solid(first) && first != '\'' && (!Optional<F> || first != '\\');
    };
    return (Integer<F> || text.empty() || (is_as_written(text.front()) && solid(text.back()))) &&
           parse_into<true>(text, value, &times_);
  }

  /// False if there is no row.
  template <std::size_t... I>
  bool parse_carefully(std::size_t count, std::index_sequence<I...> /*columns*/) try {
    source_.piece.row_offsets[count] = static_cast<std::uint32_t>(source_.piece.at);
    const std::span<const std::string_view> cells = source_.split();
    T& row = row_at(count);
    return !cells.empty() &&
           ((parse_cell<true>(cells[I], field_of<I>(row), times_) || (source_.fail(I), false)) && ...);
  } catch (const BadRecord&) {
    files_.row = count;
    files_.reject();
    return false;
  } catch (...) {
    files_.row = count;
    throw;
  }

  SplitFiles& files_;
  CsvSource& source_;
  TimeFormat times_;
  std::vector<T> rows_;
};

}  // namespace mr::detail
