/// Parses CSV into structs: plain rows straight from the positions of their delimiters, others one by one.
#pragma once

#include <mr/detail/line_source.hpp>
#include <mr/detail/parse.hpp>
#include <mr/detail/task.hpp>

#include <forward_list>

namespace mr::detail {

struct CsvDialect {
  char delimiter = ',';
  bool header = false;
};

/// The part of reading CSV that does not depend on the row type.
class CsvScanner {
 public:
  CsvScanner(LineSource& source, CsvDialect dialect, std::size_t columns);

  /// Moves to the next piece, given how many lines the last had. False at the end.
  bool next_piece(std::size_t lines_in_last);

  [[nodiscard]] std::string_view text() const { return text_; }
  /// The offsets of the piece's delimiters, quotes and line ends. After them come `columns` offsets of its last
  /// byte, and a very long line has only those.
  [[nodiscard]] const std::uint32_t* marks() const { return marks_.data(); }

  /// Splits the line at offset `at` by every rule, and moves `at` to the next. No fields for a header or a blank
  /// line, else one for each column, valid until the next piece. Throws Error if the line is malformed.
  std::span<const std::string_view> split(std::size_t& at);

  /// Throws an Error that says that a field of the last split line is not what was expected.
  [[noreturn]] void fail(std::size_t column, const std::string& expected) const;
  /// True if all fields of the last split line are empty.
  [[nodiscard]] bool all_empty() const;

  /// True if the first line of the piece has to go through `split`.
  [[nodiscard]] bool starts_with_header() const { return dialect_.header && source_.at_file_start(); }

 private:
  std::string_view take_quoted(std::string_view& rest);
  [[noreturn]] void fail_field_count(std::string_view line, std::size_t count) const;
  [[nodiscard]] std::string header_hint() const;

  LineSource& source_;
  CsvDialect dialect_;
  std::size_t columns_;
  std::string blanks_;
  std::string_view text_;
  bool first_line_ = false;
  std::vector<std::uint32_t> marks_;
  std::vector<std::string_view> fields_;
  std::forward_list<std::string> unquoted_;
};

template <Product T>
class CsvParser {
 public:
  CsvParser(LineSource& source, CsvDialect dialect, Task& task)
      : scanner_(source, dialect, kColumns),
        delimiter_(dialect.delimiter),
        task_(task),
        offsets_(source.row_offsets().data()) {}

  /// The rows of the next piece that has any; none at the end.
  std::span<const T> next_batch() {
    std::size_t count = 0;
    while (count == 0 && scanner_.next_piece(lines_)) count = parse_piece();
    return {rows_.data(), count};
  }

 private:
  static constexpr std::size_t kColumns = kFieldCount<T>;

  std::size_t parse_piece() {
    const char* const text = scanner_.text().data();
    const std::size_t size = scanner_.text().size();
    const std::uint32_t* mark = scanner_.marks();
    std::size_t count = 0;
    std::size_t lines = 0;
    bool plain = size <= LineSource::kPieceBytes && !scanner_.starts_with_header();
    for (std::size_t at = 0; at < size; ++lines, plain = true) {
      if (count == rows_.size()) [[unlikely]]
        rows_.resize(2 * count + 1);
      offsets_[count] = static_cast<std::uint32_t>(at);
      if (plain && parse_plain(text, at, mark, rows_[count], FieldIndexes<T>{})) [[likely]] {
        const std::size_t end = mark[kColumns - 1];
        at = next_line(text, end);
        mark += kColumns - 1 + (at - end);
        ++count;
      } else {
        task_.row = count;
        std::size_t next = at;
        count += parse_carefully(next, rows_[count], FieldIndexes<T>{}) ? 1U : 0U;
        for (at = next; at < size && *mark < at;) ++mark;
      }
    }
    lines_ = lines;
    return count;
  }

  template <std::size_t I>
  static Field<T, I>& field(T& row) {
    if constexpr (Tuple<T>) {
      return std::get<I>(row);
    } else {
      return boost::pfr::get<I>(row);
    }
  }

  /// False unless the row has the right delimiters, no quotes, no blanks to trim and no bad field.
  template <std::size_t... I>
  [[gnu::always_inline]] bool parse_plain(const char* text, std::size_t at, const std::uint32_t* mark, T& row,
                                          std::index_sequence<I...> /*columns*/) const {
    const char last = text[mark[kColumns - 1]];
    if (!((I + 1 == kColumns || text[mark[I]] == delimiter_) && ...) || (last != '\n' && last != '\r')) return false;
    if (kColumns == 1 && mark[0] == at) return false;
    return (parse_plain_field({text + (I == 0 ? at : (mark - 1)[I] + 1), text + mark[I]}, field<I>(row)) && ...);
  }

  template <class F>
  [[gnu::always_inline]] static bool parse_plain_field(std::string_view text, F& value) {
    const auto solid = [](char c) { return static_cast<unsigned char>(c) > ' '; };
    return (Integer<F> || text.empty() || (solid(text.front()) && solid(text.back()))) && parse_into<true>(text, value);
  }

  /// False if the line holds no row.
  template <std::size_t... I>
  [[gnu::noinline]] bool parse_carefully(std::size_t& at, T& row, std::index_sequence<I...> /*columns*/) {
    const bool header = at == 0 && scanner_.starts_with_header();
    const std::span<const std::string_view> fields = scanner_.split(at);
    const auto parse = [&]<class F>(std::size_t column, F& value) {
      const bool ok = parse_into<false>(fields[column], value);
      if (!ok && !scanner_.all_empty()) scanner_.fail(column, expectation<F>());
      return ok;
    };
    if (!fields.empty() && (parse(I, field<I>(row)) && ...)) return true;
    task_.count(Builtin::EMPTY_ROWS_SKIPPED, header ? 0 : 1);
    return false;
  }

  CsvScanner scanner_;
  char delimiter_;
  Task& task_;
  std::uint32_t* offsets_;
  std::vector<T> rows_;
  std::size_t lines_ = 0;  ///< In the last piece.
};

}  // namespace mr::detail
