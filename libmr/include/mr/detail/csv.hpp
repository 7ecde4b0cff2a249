/// Parses CSV into structs: plain rows straight from the positions of their delimiters, others cell by cell.
#pragma once

#include <mr/detail/parse.hpp>
#include <mr/detail/split_files.hpp>

namespace mr::detail {

/// As `parse_into`. Programs that hold all numbers as floats write a whole one as 12.0.
template <bool Padded, class F>
bool parse_cell(std::string_view text, F& value) {
  if (parse_into<Padded>(text, value)) [[likely]]
    return true;
  const std::size_t point = text.size() - (text.ends_with(".00") ? 3 : text.ends_with(".0") ? 2 : 0);
  return point != 0 && point != text.size() &&
         Integer<typename std::conditional_t<Optional<F>, F, std::optional<F>>::value_type> &&
         parse_into<false>(text.substr(0, point), value);
}

/// What the engine has to know of a field, to tell how a file is laid out.
struct CsvColumn {
  enum class Kind { text, real, time, other };

  template <class F>
  static CsvColumn of() {
    using Value = typename std::conditional_t<Optional<F>, F, std::optional<F>>::value_type;
    const auto accepts = [](std::string_view text) {
      F value{};
      return parse_cell<false>(text, value);
    };
    return {Text<Value>                       ? Kind::text
            : std::is_floating_point_v<Value> ? Kind::real
            : TimePoint<Value>                ? Kind::time
                                              : Kind::other,
            accepts, expectation<F>};
  }

  Kind kind;
  bool (*accepts)(std::string_view);
  std::string (*expected)();
};

struct CsvSchema {
  CsvOptions options;
  std::vector<CsvColumn> columns;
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
  /// each field, valid until the next piece, or none if there is no row. Throws Error if the row is malformed.
  virtual std::span<const std::string_view> split() = 0;
  /// For a cell of that row that does not parse. Throws an Error that says so, unless all of its cells are empty.
  virtual void fail(std::size_t field) = 0;

  CsvPiece piece;
};

template <Product T>
class CsvParser {
 public:
  CsvParser(SplitFiles& files, const CsvOptions& options)
      : files_(files), source_(files.csv({options, columns(FieldIndexes<T>{})})) {}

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
  [[gnu::always_inline]] static bool parse_plain(const CsvPiece& piece, T& row, std::index_sequence<I...> /*columns*/) {
    const char* const text = piece.text;
    const std::uint32_t* const mark = piece.mark;
    const char last = text[mark[kColumns - 1]];
    if (!((I + 1 == kColumns || text[mark[I]] == piece.delimiter) && ...) || (last != '\n' && last != '\r'))
      return false;
    if (mark[kColumns - 1] - piece.at < kColumns) return false;
    return (parse_plain_field({text + (I == 0 ? piece.at : (mark - 1)[I] + 1), text + mark[I]}, field_of<I>(row)) &&
            ...);
  }

  template <class F>
  [[gnu::always_inline]] static bool parse_plain_field(std::string_view text, F& value) {
    const auto solid = [](char c) { return static_cast<unsigned char>(c) > ' '; };
    return (Integer<F> || text.empty() || (solid(text.front()) && solid(text.back()))) && parse_into<true>(text, value);
  }

  /// False if there is no row.
  template <std::size_t... I>
  bool parse_carefully(std::size_t count, std::index_sequence<I...> /*columns*/) try {
    source_.piece.row_offsets[count] = static_cast<std::uint32_t>(source_.piece.at);
    const std::span<const std::string_view> cells = source_.split();
    T& row = row_at(count);
    return !cells.empty() && ((parse_cell<true>(cells[I], field_of<I>(row)) || (source_.fail(I), false)) && ...);
  } catch (...) {
    files_.row = count;
    files_.reject();
    return false;
  }

  SplitFiles& files_;
  CsvSource& source_;
  std::vector<T> rows_;
};

}  // namespace mr::detail
