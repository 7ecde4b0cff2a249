// The rules, which docs/formats.md has for users:
//  1. Where the job names its columns, the header is the row with those names, and has to have them all.
//  2. Otherwise only the first row that fills its last column can be one. It is if a setting says so, or if it has
//     names wherever rows have numbers or times.
//  3. The rows above a header have to be titles: shorter than it is, and no data.
#include "formats/csv/csv_layout.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>
#include <numeric>

#include "formats/csv/csv_cells.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kSampledRows = 40;
constexpr std::size_t kMostTitleRows = 11;
constexpr std::size_t kMostColumns = 1 << 16;

struct SampledRow {
  SampledRow(const CsvSplitter& splitter, std::size_t rows_before, std::size_t row_end)
      : number(rows_before), end(row_end), count(splitter.count), is_malformed(splitter.malformed.has_value()) {
    for (const CsvCell& cell : splitter.cells().first(std::min(splitter.filled, splitter.cells().size())))
      cells.emplace_back(cell.text);
  }

  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
  [[nodiscard]] std::size_t filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
  [[nodiscard]] std::string shown() const { return in_quotes(fmt::format("{}", fmt::join(cells, ","))); }

  std::size_t number;  ///< From 0, as csv.skip counts.
  std::size_t end;
  std::vector<std::string> cells;  ///< Up to the last that is not empty.
  std::size_t count;
  bool is_malformed;
};

/// With a decimal comma too, or that would pass for the delimiter.
bool is_data(const SampledRow& row, const CsvLayout& layout, const CsvSchema& schema) {
  if (row.is_malformed || row.count < layout.least_width || row.cells.size() > layout.width) return false;
  for (std::size_t field = 0; field < schema.columns.size(); ++field) {
    const CsvCell cell{row[layout.columns[field]]};
    if (!is_readable(schema, field, cell) &&
        (schema.options.decimal || !is_readable({{.decimal = ','}, {schema.columns[field]}}, 0, cell)))
      return false;
  }
  return true;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool begins_as_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.($");
  return first != std::string_view::npos && is_digit(cell[first]);
}

/// It begins with a letter, and has no number that stands apart, as "USD 5" has. In UTF-8, the signs of currencies and
/// of mathematics begin with C2 or E2.
bool is_name(std::string_view cell) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_' || (c > 0xC2 && c != 0xE2); };
  const auto starts_number = [](unsigned char before, char c) {
    return is_digit(c) && std::isalnum(before) == 0 && before != '_' && before < 0x80;
  };
  return !cell.empty() && is_letter(static_cast<unsigned char>(cell.front())) && !is_usual_null_word(cell) &&
         !boost::iequals(cell, "unknown") && !boost::iequals(cell, "nil") &&
         std::adjacent_find(cell.begin(), cell.end(), starts_number) == cell.end();
}

bool is_same_name(std::string_view a, std::string_view b) {
  const auto plain = [](char c) { return c == ' ' || c == '-' ? '_' : std::tolower(static_cast<unsigned char>(c)); };
  return std::ranges::equal(a, b, {}, plain, plain);
}

/// The file's first rows as one delimiter cuts them.
class Reading {
 public:
  Reading(std::string_view head, bool is_all, std::size_t from, char delimiter, const CsvSchema& schema)
      : layout{{schema.options, delimiter}, from, from == 0 ? 0U : 1U}, schema_(schema), options_(schema.options) {
    sample(head, is_all);
    place_columns();
    if (options_.header != false) find_header();
    const std::span<const SampledRow> data = std::span(rows).subspan(header_ ? *header_ + 1 : 0);
    if (!data.empty() && data.front().cells.size() <= layout.width)
      layout.padded_width = std::max(layout.padded_width, data.front().count);
    for (const SampledRow& row : data) {
      rows_of_its_width_ +=
          !row.is_malformed && row.count >= layout.width && row.cells.size() <= layout.width ? 1U : 0U;
      rows_that_fit += is_data(row, layout, schema_) ? 1U : 0U;
    }
  }

  [[nodiscard]] auto score() const {
    // If no row fits, the error should speak of the delimiter that the file has.
    const bool cuts_evenly = rows_that_fit == 0 && !rows.empty() && rows.front().count > 1 &&
                             std::ranges::count(rows, rows.front().count, &SampledRow::count) == std::ssize(rows);
    return std::tuple(header_ ? names_in(rows[*header_]) : 0, rows_that_fit, cuts_evenly,
                      rows_of_its_width_ + (header_ ? 1 : 0), header_.has_value());
  }

  CsvLayout layout;
  std::vector<SampledRow> rows;
  std::size_t rows_that_fit = 0;
  std::string problem;  ///< Why the file cannot be read with certainty, even if this is how it is cut.

 private:
  /// Rows after a quote that is never closed still tell the delimiter.
  void sample(std::string_view head, bool is_all) {
    const std::size_t rows_to_skip = options_.skip.value_or(0);
    // Room for cells is not free, and most files have few.
    const auto delimiters = static_cast<std::size_t>(std::ranges::count(head, layout.dialect.delimiter));
    const std::size_t most = std::min(delimiters + 1, kMostColumns);
    std::size_t from = layout.data_start;
    std::size_t number = 0;
    for (const CsvDialect& dialect : {layout.dialect, layout.dialect.without_quotes()}) {
      CsvSplitter splitter(dialect);
      CsvPiece piece;
      splitter.start(piece, head.substr(from), 1);
      for (; rows.size() < kSampledRows && piece.at < piece.size && splitter.split(piece, most); ++number) {
        if (number < rows_to_skip) {
          layout.data_start = from + piece.at;
          layout.header_rows += splitter.filled == 0 ? 0U : 1U;
        } else if (splitter.filled != 0) {
          rows.emplace_back(splitter, number, from + piece.at);
        }
      }
      from += piece.at;
      if (!is_all || from == head.size() || rows.size() == kSampledRows) break;
    }
    if (number < rows_to_skip && !head.empty()) problem = "the start of the file has fewer rows than csv.skip says.";
  }

  /// As if there were no header. With positions, rows have to be as wide as most of the first ones are.
  void place_columns() {
    layout.columns.resize(schema_.columns.size());
    std::iota(layout.columns.begin(), layout.columns.end(), 0);
    std::size_t width = layout.columns.size();
    if (!options_.positions.empty()) {
      std::ranges::transform(options_.positions, layout.columns.begin(),
                             [](std::size_t position) { return position - 1; });
      const auto usual = std::ranges::max_element(rows, {}, [this](const SampledRow& row) {
        return std::pair(std::ranges::count(rows, row.count, &SampledRow::count), row.count);
      });
      width = std::max(cells_read(), usual == rows.end() ? 0 : usual->count);
    }
    set_width(width, width);
  }

  void set_width(std::size_t least, std::size_t width) {
    layout.least_width = options_.short_rows == true ? 1 : least;
    layout.padded_width = layout.width = width;
  }

  [[nodiscard]] std::size_t cells_read() const { return std::ranges::max(layout.columns) + 1; }

  [[nodiscard]] bool is_all_text() const {
    return std::ranges::count(schema_.columns, CsvColumn::Kind::text, &CsvColumn::kind) == std::ssize(schema_.columns);
  }

  [[nodiscard]] std::size_t names_in(const SampledRow& row) const {
    return static_cast<std::size_t>(std::ranges::count_if(options_.columns, [&](const std::string& name) {
      return std::ranges::any_of(row.cells, [&](const std::string& cell) { return is_same_name(cell, name); });
    }));
  }

  /// No cell of it is a number, or comes again further down; and each that should hold a number or a time is a name.
  [[nodiscard]] bool may_be_header(std::size_t index) const {
    const SampledRow& row = rows[index];
    if (row.is_malformed || row.cells.size() > layout.width || std::ranges::any_of(row.cells, begins_as_number))
      return false;
    for (std::size_t field = 0; field < layout.columns.size(); ++field) {
      const std::string_view cell = row[layout.columns[field]];
      if (schema_.columns[field].kind != CsvColumn::Kind::text &&
          (!is_name(cell) || is_readable(schema_, field, {cell})))
        return false;
    }
    const auto is_again = [&](const std::string& cell) {
      return !cell.empty() && std::ranges::count(row.cells, cell) != 0;
    };
    return std::ranges::none_of(std::span(rows).subspan(index + 1),
                                [&](const SampledRow& later) { return std::ranges::any_of(later.cells, is_again); });
  }

  [[nodiscard]] bool has_only_titles_above(std::size_t index) const {
    return std::ranges::all_of(std::span(rows).first(index), [&](const SampledRow& row) {
      return !row.is_malformed && (row.filled() == 1 || row.filled() < rows[index].filled()) &&
             (row.count < layout.width || !is_data(row, layout, schema_));
    });
  }

  void find_header() {
    const auto candidates = std::span(rows).first(std::min(rows.size(), options_.skip ? 1 : kMostTitleRows + 1));
    if (candidates.empty()) return;
    const auto index_of = [&](auto row) { return static_cast<std::size_t>(row - candidates.begin()); };
    const auto is_typed_data = [this](const SampledRow& row) {
      return !is_all_text() && is_data(row, layout, schema_);
    };
    const auto full =
        std::ranges::find_if(candidates, [this](const SampledRow& row) { return row.cells.size() >= cells_read(); });
    const std::size_t first = full == candidates.end() ? 0 : index_of(full);

    if (!options_.columns.empty()) {
      const auto names = [this](const SampledRow& row) { return names_in(row); };
      const auto named = std::ranges::find(candidates, options_.columns.size(), names);
      if (named != candidates.end()) return take_named_header(index_of(named));
      for (std::size_t index = 0; index <= first && !is_typed_data(rows[index]); ++index) {
        if (names_in(rows[index]) != 0) return take_named_header(index);
      }
      if (options_.header == true) return take_named_header(first);
    } else if (options_.header == true) {
      if (first != 0 && is_typed_data(rows[first])) note_doubtful_titles(first - 1);
      return take_guessed_header(first);
    } else if (!is_all_text() && may_be_header(first) && has_only_titles_above(first)) {
      return take_guessed_header(first);
    }
    layout.doubt_end = rows[first].end;
    if (!is_all_text() || full == candidates.end() || full->count < layout.width || !may_be_header(first)) return;
    problem =
        fmt::format("all columns are text, so the row {} may be a header or data.{}", rows[first].shown(),
                    options_.columns.empty() ? "\nPass -D csv.header=true or -D csv.header=false."
                                             : "\nIf it is data, pass -D csv.header=false." + header_hint(schema_));
  }

  void note_doubtful_titles(std::size_t header) {
    problem = fmt::format(
        "the rows above {} may be titles or data.\nIf that is the header, pass -D csv.skip={}; if the first row is, "
        "-D csv.skip=0.",
        rows[header].shown(), rows[header].number);
  }

  void take_header(std::size_t index) {
    header_ = index;
    layout.data_start = rows[index].end;
    layout.header_rows += index + 1;
    if (rows[index].cells.size() <= layout.width) layout.padded_width = std::max(rows[index].count, layout.width);
    if (!has_only_titles_above(index)) note_doubtful_titles(index);
  }

  void take_guessed_header(std::size_t index) {
    take_header(index);
    layout.guessed_header = rows[index].shown();
  }

  /// A row may then end after the last column that is read.
  void take_named_header(std::size_t index) {
    const std::vector<std::string>& cells = rows[index].cells;
    for (std::size_t field = 0; field < options_.columns.size(); ++field) {
      const std::string& name = options_.columns[field];
      const auto is_it = [&](const std::string& cell) { return is_same_name(cell, name); };
      const auto times = std::ranges::count_if(cells, is_it);
      if (times == 1) {
        layout.columns[field] = static_cast<std::size_t>(std::ranges::find_if(cells, is_it) - cells.begin());
        continue;
      }
      header_ = index;
      problem = times > 1
                    ? fmt::format("the header has two columns {:?}.", name)
                    : fmt::format(
                          "the header {} has no column {:?}.\nName the one to read with -D "
                          "csv.column.{}=NAME.",
                          rows[index].shown(), name, schema_.names_in_job.empty() ? name : schema_.names_in_job[field]);
      return;
    }
    set_width(cells_read(), cells.size());
    take_header(index);
  }

  const CsvSchema& schema_;
  const CsvOptions& options_;
  std::optional<std::size_t> header_;
  std::size_t rows_of_its_width_ = 0;
};

}  // namespace

std::optional<CsvLayout> layout_of(std::string_view head, bool is_all, const CsvSchema& schema) {
  const bool has_sep_line = boost::istarts_with(head, "sep=") && head.find_first_of("\r\n") == 5 && head[4] != '"';
  const std::size_t from = has_sep_line ? next_line(head.data(), 5) : 0;
  const std::optional<char> named = schema.options.delimiter || !has_sep_line ? schema.options.delimiter : head[4];
  const bool may_have_several =
      schema.columns.size() > 1 || !schema.options.columns.empty() || !schema.options.positions.empty();
  std::vector<Reading> readings;
  readings.reserve(5);
  readings.emplace_back(head, is_all, from, named.value_or(','), schema);
  for (const char other : {';', '\t', '|', '\x01'}) {
    if (!named && may_have_several && head.find(other) != std::string_view::npos)
      readings.emplace_back(head, is_all, from, other, schema);
  }
  const Reading& best = *std::ranges::max_element(readings, {}, &Reading::score);
  const auto has_few_rows = [](const Reading& reading) { return reading.rows.size() < kMostTitleRows + 5; };
  if (!is_all && (has_few_rows(best) || (best.rows_that_fit == 0 && std::ranges::any_of(readings, has_few_rows))))
    return std::nullopt;
  for (const Reading& other : readings) {
    if (&other == &best || other.score() != best.score() || best.rows_that_fit == 0 ||
        std::ranges::equal(other.rows, best.rows, {}, &SampledRow::cells, &SampledRow::cells))
      continue;
    throw Error(fmt::format("the columns may be separated by {:?} or by {:?}.\nSay which with -D csv.delimiter.",
                            best.layout.dialect.delimiter, other.layout.dialect.delimiter));
  }
  if (!best.problem.empty()) throw Error(best.problem);
  return best.layout;
}

bool may_be_several_rows(std::string_view row, const CsvLayout& layout, const CsvSchema& schema) {
  CsvSplitter splitter(layout.dialect.without_quotes());
  CsvPiece piece;
  splitter.start(piece, row, 1);
  std::size_t rows = 0;
  while (rows < 2 && piece.at < piece.size && splitter.split(piece, layout.width)) {
    if (splitter.filled != 0 && layout.allows_width(splitter.count, splitter.filled) &&
        is_data({splitter, 0, 0}, layout, schema))
      ++rows;
  }
  return rows == 2;
}

std::string header_hint(const CsvSchema& schema) {
  const std::vector<std::string>& names = schema.options.columns;
  if (names.empty())
    return "\nIf it is a header, pass -D csv.header=true; if it is a title, -D csv.skip=ROWS. -D csv.delimiter names "
           "another delimiter.";
  return fmt::format(
      "\nIt has none of the names {}. If it is a header, say what it calls each with -D csv.column.{}=NAME, or pass "
      "over it and read by position with -D csv.skip=ROWS. -D csv.delimiter names another delimiter.",
      fmt::join(names, ", "), schema.names_in_job.empty() ? names.front() : schema.names_in_job.front());
}

}  // namespace mr::detail
