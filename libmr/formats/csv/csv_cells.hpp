/// From a cell as a file has it to what its field's parser reads.
#pragma once

#include "formats/csv/csv_splitter.hpp"

namespace mr::detail {

/// One of the words that programs write for a missing value.
bool is_usual_null_word(std::string_view cell);

/// True if the parser reads the cell as it stands. False says nothing.
inline bool is_plain_cell(const CsvSchema& schema, std::size_t field, std::string_view cell) {
  const CsvColumn& column = schema.columns[field];
  if (cell.empty()) return !column.is_optional;
  return cell.front() != '\'' && (column.kind != CsvColumn::Kind::real || schema.options.decimal != ',') &&
         (!column.is_optional || (!schema.options.nulls && cell.front() <= '9' && cell.front() >= '-'));
}

/// Without data if it is null. Text that had to be changed is in `respelled`.
std::string_view parser_text(const CsvSchema& schema, std::size_t field, const CsvCell& cell, std::string& respelled);

/// True if the field can be read from that cell.
bool is_readable(const CsvSchema& schema, std::size_t field, const CsvCell& cell);

/// True if a row without quotes, escapes, blanks, guards or \N can be parsed without any of this.
bool are_cells_plain(const CsvSchema& schema);

/// The setting or the change that would make the cell readable, on a new line; or empty.
std::string remedy_for(const CsvSchema& schema, std::size_t field, const CsvCell& cell);

}  // namespace mr::detail
