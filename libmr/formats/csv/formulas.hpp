#pragma once

#include <string_view>

namespace mr::detail {

/// True if a spreadsheet would run the cell, or would once its leading apostrophes were gone. A writer puts one more
/// before just such cells, and a reader takes one off, so each text comes back as it was.
bool needs_formula_guard(std::string_view cell);

}  // namespace mr::detail
