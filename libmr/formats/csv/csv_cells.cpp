#include "formats/csv/csv_cells.hpp"

#include <algorithm>

#include "formats/csv/formulas.hpp"

namespace mr::detail {
namespace {

/// Unless the job's user lists it, a word that the field could hold is a value: NA is also Namibia.
bool is_null_cell(const CsvSchema& schema, const CsvColumn& column, const CsvCell& cell) {
  if (cell.is_literal && column.kind == CsvColumn::Kind::text) return false;
  if (cell.text.empty()) return true;
  if (schema.options.nulls) return std::ranges::count(*schema.options.nulls, cell.text) != 0;
  if (cell.text == "\\N") return true;
  return column.kind != CsvColumn::Kind::text && is_usual_null_word(cell.text) &&
         !column.accepts(cell.text, schema.times);
}

}  // namespace

bool is_usual_null_word(std::string_view cell) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; };
  constexpr std::array<std::string_view, 8> kWords{"na", "null", "\\n", "n/a", "none", "nan", "nat", "<na>"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

std::string_view parser_text(const CsvSchema& schema, std::size_t field, const CsvCell& cell, std::string& respelled) {
  const CsvColumn& column = schema.columns[field];
  if (column.is_optional && is_null_cell(schema, column, cell)) return {};
  if (cell.text.starts_with('\'') && schema.options.verbatim != true && needs_formula_guard(cell.text))
    return cell.text.substr(1);
  if (column.kind != CsvColumn::Kind::real || schema.options.decimal != ',') return cell.text;
  // A point then groups thousands, or is a mistake. It must not pass for a decimal point.
  respelled = cell.text;
  for (char& c : respelled) c = c == ',' ? '.' : c == '.' ? ',' : c;
  return respelled;
}

bool is_readable(const CsvSchema& schema, std::size_t field, const CsvCell& cell) {
  std::string respelled;
  return schema.columns[field].accepts(parser_text(schema, field, cell, respelled), schema.times);
}

bool are_cells_plain(const CsvSchema& schema) {
  const auto would_miss_a_null = [&](const CsvColumn& column) {
    const auto is_accepted = [&](const std::string& word) {
      return !word.empty() && column.accepts(word, schema.times);
    };
    return column.is_optional && schema.options.nulls && std::ranges::any_of(*schema.options.nulls, is_accepted);
  };
  return schema.options.decimal != ',' && std::ranges::none_of(schema.columns, would_miss_a_null);
}

std::string remedy_for(const CsvSchema& schema, std::size_t field, const CsvCell& cell) {
  const CsvColumn& column = schema.columns[field];
  const auto reads_with = [&](const CsvOptions& options) { return is_readable({options, {column}}, 0, cell); };
  if (cell.text.empty() || (!column.is_optional && is_usual_null_word(cell.text)))
    return "\nRead a column that may be empty as std::optional.";
  if (reads_with({.decimal = ','})) return "\nIf that is a decimal comma, pass -D csv.decimal=,";
  if (reads_with({.date_order = DateOrder::dmy}) || reads_with({.date_order = DateOrder::mdy}))
    return "\nSay how dates are written with -D csv.date_order=dmy or mdy.";
  if (cell.text.find_first_of("0123456789") == std::string_view::npos)
    return column.is_optional ? "\nIf that stands for no value, list such words with -D csv.nulls=WORD,WORD." : "";
  if (column.kind != CsvColumn::Kind::time) return {};
  return "\nSay how times are written with -D csv.time_format=FORMAT, such as '%d %b %Y', epoch or epoch_ms.";
}

}  // namespace mr::detail
