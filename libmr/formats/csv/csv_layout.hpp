/// Tells from its first rows how a CSV file was saved.
#pragma once

#include <mr/detail/csv.hpp>

namespace mr::detail {

struct CsvLayout {
  char delimiter = ',';
  std::size_t data_start = 0;          ///< In the text.
  std::size_t header_rows = 0;         ///< Those before it that are not empty.
  std::vector<std::size_t> columns{};  ///< Of each field.
  /// A row has from `width` to `padded_width` cells, and those past `width` are empty.
  std::size_t width = 0;
  std::size_t padded_width = 0;
};

/// `head` is some whole lines from the start of the text. Nullopt if it is not `all` and has too few rows to tell.
/// Throws Error if the file is ambiguous, or its header lacks a column.
std::optional<CsvLayout> layout_of(std::string_view head, bool is_all, const CsvSchema& schema);

/// The cell as the parser reads it, if the options say that it is written another way.
std::optional<std::string> respelled(std::string_view cell, CsvColumn::Kind kind, const CsvOptions& options);

inline bool reads_with(const CsvOptions& options, const CsvColumn& column, std::string_view cell) {
  return column.accepts(respelled(cell, column.kind, options).value_or(std::string(cell)));
}

}  // namespace mr::detail
