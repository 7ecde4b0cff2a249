#include "formats/csv/csv_layout.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>

#include <algorithm>
#include <numeric>

#include "formats/csv/csv_splitter.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kSampledRows = 40;
constexpr std::size_t kMostTitleRows = 12;
constexpr std::size_t kMostColumns = 1 << 16;

struct SampledRow {
  std::size_t end;
  std::vector<std::string> cells;  ///< Up to the last that is not empty.
  std::size_t count;
  bool is_malformed;

  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
  [[nodiscard]] std::size_t filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// A name of a column does not begin as a number does.
bool is_value(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.($");
  return first != std::string_view::npos && is_digit(cell[first]);
}

bool stands_for_nothing(std::string_view cell) {
  return std::ranges::any_of(
      std::array{"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "unknown", "\\n"},
      [&](const char* word) { return boost::iequals(cell, word); });
}

bool is_same_name(std::string_view a, std::string_view b) {
  const auto plain = [](char c) { return c == ' ' || c == '-' ? '_' : std::tolower(static_cast<unsigned char>(c)); };
  return std::ranges::equal(a, b, {}, plain, plain);
}

/// The file's first rows as one delimiter cuts them.
class Reading {
 public:
  Reading(std::string_view head, std::size_t from, char delimiter, const CsvSchema& schema)
      : schema_(schema), fields_(schema.columns.size()) {
    layout = {delimiter, from, from == 0 ? 0U : 1U, std::vector<std::size_t>(fields_), fields_, fields_};
    std::iota(layout.columns.begin(), layout.columns.end(), 0);
    sample(head);
    if (!schema.options.positions.empty()) take_positions();
    if (schema.options.header != false) header_ = find_header();
    const bool has_data_above =
        header_ &&
        std::any_of(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(*header_), [this](const SampledRow& row) {
          return row.filled() >= 2 &&
                 (fits(row) || (row.filled() >= rows[*header_].filled() && std::ranges::any_of(row.cells, is_value)));
        });
    if (header_) take_header(rows[*header_]);
    if (has_data_above)
      problem_ = "the rows above the header may be titles or data.\nSay how many to pass over with -D csv.skip=ROWS.";
    const std::span<const SampledRow> data = std::span(rows).subspan(header_ ? *header_ + 1 : 0);
    if (!data.empty() && data.front().cells.size() <= layout.width)
      layout.padded_width = std::max(layout.padded_width, data.front().count);
    for (const SampledRow& row : data) {
      rows_of_its_width += has_width(row) ? 1U : 0U;
      rows_that_fit += fits(row) ? 1U : 0U;
    }
  }

  [[nodiscard]] auto score() const {
    // If no row fits, the error should speak of the delimiter that the file has.
    const bool cuts_evenly = rows_that_fit == 0 && !rows.empty() && rows.front().count > 1 &&
                             std::ranges::count(rows, rows.front().count, &SampledRow::count) == std::ssize(rows);
    return std::tuple(is_by_name_, rows_that_fit, cuts_evenly, rows_of_its_width + (header_ ? 1 : 0),
                      header_.has_value());
  }

  /// Throws if this is how the file is cut, and it still cannot be read with certainty.
  void check() const {
    if (!problem_.empty()) throw Error(problem_);
    if (header_ || schema_.options.header || has_typed_field()) return;
    const auto first = std::ranges::find_if(rows, [&](const SampledRow& row) {
      return has_width(row) && row.filled() >= std::min<std::size_t>(fields_, 2);
    });
    if (first == rows.end() || std::ranges::any_of(first->cells, is_value)) return;
    for (const SampledRow& later : std::span(first + 1, rows.end())) {
      const auto is_again = [&](const std::string& cell) {
        return !cell.empty() && std::ranges::count(first->cells, cell) != 0;
      };
      if (std::ranges::any_of(later.cells, is_again)) return;
    }
    throw Error(fmt::format(
        "all columns are text, so the row {} may be a header or data.\nPass -D csv.header=true or -D csv.header=false.",
        detail::in_quotes(fmt::format("{}", fmt::join(first->cells, ",")))));
  }

  CsvLayout layout;
  std::vector<SampledRow> rows;
  std::size_t rows_of_its_width = 0;
  std::size_t rows_that_fit = 0;

 private:
  void sample(std::string_view head) {
    CsvSplitter splitter;
    CsvPiece piece{.delimiter = layout.delimiter};
    const std::size_t from = layout.data_start;
    splitter.start(piece, head.substr(from), 1);
    std::size_t rows_to_skip = schema_.options.skip.value_or(0);
    // Room for cells is not free, and most files have few.
    const std::size_t most = std::min(
        std::max<std::size_t>(static_cast<std::size_t>(std::ranges::count(head, layout.delimiter)) + 1, fields_),
        kMostColumns);
    while (rows.size() < kSampledRows && piece.at < piece.size && splitter.split(piece, most)) {
      const auto cells = splitter.cells().first(std::min(splitter.filled, most));
      if (rows_to_skip != 0) {
        --rows_to_skip;
        layout.data_start = from + piece.at;
        layout.header_rows += cells.empty() ? 0U : 1U;
      } else if (!cells.empty()) {
        rows.push_back({from + piece.at, {cells.begin(), cells.end()}, splitter.count, splitter.malformed.has_value()});
      }
    }
    if (rows_to_skip != 0 && !head.empty()) problem_ = "the start of the file has fewer rows than csv.skip says.";
  }

  /// Rows then have to be as wide as most of the first ones are.
  void take_positions() {
    std::ranges::transform(schema_.options.positions, layout.columns.begin(),
                           [](std::size_t position) { return position - 1; });
    const auto usual = std::ranges::max_element(rows, {}, [this](const SampledRow& row) {
      return std::pair(std::ranges::count(rows, row.count, &SampledRow::count), row.count);
    });
    layout.padded_width = layout.width =
        std::max(std::ranges::max(schema_.options.positions), usual == rows.end() ? 0 : usual->count);
  }

  [[nodiscard]] bool has_typed_field() const {
    return std::ranges::any_of(schema_.columns,
                               [](const CsvColumn& column) { return column.kind != CsvColumn::Kind::text; });
  }

  [[nodiscard]] bool has_width(const SampledRow& row) const {
    return !row.is_malformed && row.count >= layout.width && row.cells.size() <= layout.width;
  }

  [[nodiscard]] bool accepts(const SampledRow& row, std::size_t field) const {
    const CsvColumn& column = schema_.columns[field];
    const std::string_view cell = row[layout.columns[field]];
    // Or a decimal comma would pass for the delimiter.
    return reads_with(schema_.options, column, cell) ||
           (!schema_.options.decimal && reads_with({.decimal = ','}, column, cell));
  }

  [[nodiscard]] bool fits(const SampledRow& row) const {
    for (std::size_t field = 0; field < fields_; ++field) {
      if (!accepts(row, field)) return false;
    }
    return has_width(row);
  }

  [[nodiscard]] std::size_t names_in(const SampledRow& row) const {
    return static_cast<std::size_t>(std::ranges::count_if(schema_.options.columns, [&](const std::string& name) {
      return std::ranges::any_of(row.cells, [&](const std::string& cell) { return is_same_name(cell, name); });
    }));
  }

  /// True if it has words wherever rows have numbers, and is no row whose numbers are only missing.
  [[nodiscard]] bool looks_like_header(std::size_t index) const {
    const SampledRow& row = rows[index];
    if (!has_typed_field() || fits(row) || std::ranges::any_of(row.cells, is_value)) return false;
    if (names_in(row) != 0) return true;
    for (std::size_t field = 0; field < fields_; ++field) {
      const std::size_t column = layout.columns[field];
      if (schema_.columns[field].kind != CsvColumn::Kind::text &&
          (accepts(row, field) || stands_for_nothing(row[column])))
        return false;
      for (const SampledRow& later : std::span(rows).subspan(index + 1)) {
        if (!row[column].empty() && later[column] == row[column]) return false;
      }
    }
    return has_width(row);
  }

  /// Titles may stand above it: rows that are no data.
  [[nodiscard]] std::optional<std::size_t> find_header() const {
    const auto candidates = std::span(rows).first(std::min(rows.size(), schema_.options.skip ? 1 : kMostTitleRows));
    const auto named = std::ranges::find(candidates, fields_, [this](const SampledRow& row) { return names_in(row); });
    if (named != candidates.end()) return named - candidates.begin();
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      const SampledRow& row = rows[index];
      // What is plainly data follows the header, however few cells that has.
      if (schema_.options.header == true && index != 0 && fits(row) && std::ranges::any_of(row.cells, is_value))
        return index - 1;
      if (row.filled() < std::min<std::size_t>(fields_, 2)) continue;
      if (row.count >= fields_ && (schema_.options.header == true || looks_like_header(index))) return index;
      if (has_width(row) && std::ranges::any_of(row.cells, is_value)) break;
      if (fits(row)) break;
    }
    return schema_.options.header == true && !rows.empty() ? std::optional<std::size_t>(0) : std::nullopt;
  }

  void take_header(const SampledRow& header) {
    layout.data_start = header.end;
    layout.header_rows += *header_ + 1;
    is_by_name_ = names_in(header) == fields_;
    if (is_by_name_) layout.width = header.cells.size();
    if (header.cells.size() <= layout.width) layout.padded_width = std::max(header.count, layout.width);
    // Other names will do if all else says that the columns are in the fields' order.
    bool is_in_order = header.cells.size() <= fields_;
    std::optional<std::string> missing;
    for (std::size_t field = 0; field < schema_.options.columns.size(); ++field) {
      const std::string& name = schema_.options.columns[field];
      const auto is_it = [&](const std::string& cell) { return is_same_name(cell, name); };
      const auto column = static_cast<std::size_t>(std::ranges::find_if(header.cells, is_it) - header.cells.begin());
      if (std::ranges::count_if(header.cells, is_it) > 1)
        problem_ = fmt::format("the header has two columns {:?}.", name);
      if (column == header.cells.size() && !missing) missing = name;
      is_in_order = is_in_order && (column == field || column == header.cells.size());
      if (is_by_name_) layout.columns[field] = column;
    }
    if (!missing || is_in_order) return;
    problem_ = fmt::format("the header {0} has no column {1:?}.\nName the one to read with -D csv.column.{1}=NAME.",
                           detail::in_quotes(fmt::format("{}", fmt::join(header.cells, ","))), *missing);
  }

  const CsvSchema& schema_;
  std::size_t fields_;
  std::optional<std::size_t> header_;
  bool is_by_name_ = false;
  std::string problem_;
};

}  // namespace

std::optional<CsvLayout> layout_of(std::string_view head, bool is_all, const CsvSchema& schema) {
  const bool has_sep_line = boost::istarts_with(head, "sep=") && head.find_first_of("\r\n") == 5 && head[4] != '"';
  const std::size_t from = has_sep_line ? next_line(head.data(), 5) : 0;
  const std::optional<char> named = schema.options.delimiter || !has_sep_line ? schema.options.delimiter : head[4];
  std::vector<Reading> readings;
  readings.reserve(4);
  readings.emplace_back(head, from, named.value_or(','), schema);
  for (const char other : {';', '\t', '|'}) {
    const bool may_have_several =
        schema.columns.size() > 1 || !schema.options.columns.empty() || !schema.options.positions.empty();
    if (!named && may_have_several && head.find(other) != std::string_view::npos)
      readings.emplace_back(head, from, other, schema);
  }
  const Reading& best = *std::ranges::max_element(readings, {}, &Reading::score);
  if (!is_all && best.rows.size() < kMostTitleRows + 4) return std::nullopt;
  for (const Reading& other : readings) {
    if (&other == &best || other.score() != best.score() || best.rows_that_fit == 0 ||
        std::ranges::equal(other.rows, best.rows, {}, &SampledRow::cells, &SampledRow::cells))
      continue;
    throw Error(fmt::format("the columns may be separated by {:?} or by {:?}.\nSay which with -D csv.delimiter.",
                            best.layout.delimiter, other.layout.delimiter));
  }
  best.check();
  return best.layout;
}

std::optional<std::string> respelled(std::string_view cell, CsvColumn::Kind kind, const CsvOptions& options) {
  if (kind == CsvColumn::Kind::real && options.decimal == ',') {
    // A point then groups thousands, or is a mistake. It must not pass for a decimal point.
    std::string number(cell);
    for (char& c : number) c = c == ',' ? '.' : c == '.' ? ',' : c;
    return number;
  }
  if (kind != CsvColumn::Kind::time || options.date_order.value_or(DateOrder::ymd) == DateOrder::ymd)
    return std::nullopt;
  const std::size_t first = cell.find_first_of("./-");
  const std::size_t second = cell.find_first_of("./-", first + 1);
  if (first > 2 || second == std::string_view::npos) return std::nullopt;
  std::string_view day = cell.substr(0, first);
  std::string_view month = cell.substr(first + 1, second - first - 1);
  if (options.date_order == DateOrder::mdy) std::swap(day, month);
  const std::string_view year = cell.substr(second + 1, 4);
  return fmt::format("{}-{}-{}{}", year, month, day, cell.substr(second + 1 + year.size()));
}

}  // namespace mr::detail
