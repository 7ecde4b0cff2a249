#pragma once

#include "formats/csv/csv_dialect.hpp"
#include "formats/file_cursor.hpp"

namespace mr::detail {

/// Moves the cursor to the first row that begins after `start`, given that one begins at `data_start`, which
/// is not later. This is exact, whatever line breaks quoted cells hold.
void go_to_row_after(FileCursor& cursor, std::uint64_t start, std::uint64_t data_start, const CsvDialect& dialect);

}  // namespace mr::detail
