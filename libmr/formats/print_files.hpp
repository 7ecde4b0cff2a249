#pragma once

#include <functional>
#include <string>
#include <vector>

namespace mr::detail {

/// Gives `write` the files as text: decompressed, and a line for each record of a SequenceFile, a MapFile or a record
/// file. With `facts_only`, a line for each file with what it says of itself. Throws Error with the place of any
/// damage.
void print_files(const std::vector<std::string>& patterns, bool facts_only,
                 const std::function<void(std::string_view)>& write);

}  // namespace mr::detail
