/// Tells from its first rows how a CSV file was saved.
#pragma once

#include "formats/csv/csv_splitter.hpp"

namespace mr::detail {

struct CsvLayout {
  /// Of the splitter's last row.
  [[nodiscard]] bool allows_width(std::size_t count, std::size_t filled) const {
    return count >= least_width && count <= padded_width && filled <= width;
  }

  CsvDialect dialect;
  std::size_t data_start = 0;          ///< In the text.
  std::size_t header_rows = 0;         ///< Those before it that are not empty.
  std::vector<std::size_t> columns{};  ///< Of each field.
  /// A row has from `least_width` to `padded_width` cells, and those past `width` are empty.
  std::size_t least_width = 0;
  std::size_t width = 0;
  std::size_t padded_width = 0;
  std::optional<std::string> guessed_header{};  ///< The row that was taken for one, unless names decided.
  /// If there is no header: where the rows end that a user may have meant as one, or as titles above it.
  std::size_t doubt_end = 0;
};

/// `head` is some whole lines from the start of the text. Nullopt if it is not `all` and has too few rows to tell.
/// Throws Error if the file is ambiguous, or its header lacks a column.
std::optional<CsvLayout> layout_of(std::string_view head, bool is_all, const CsvSchema& schema);

/// For a row whose quotes enclose line breaks: true if several of its lines are rows when the quotes are plain text.
bool may_be_several_rows(std::string_view row, const CsvLayout& layout, const CsvSchema& schema);

/// What a user can say of a file whose first rows were not taken for titles or a header, on a new line.
std::string header_hint(const CsvSchema& schema);

}  // namespace mr::detail
