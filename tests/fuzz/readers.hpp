/// Every reader behind one call, for the property tests and the fuzzer.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mr::test {

/// `reader` is lines, key-values, csv, json, delimited, fixed, sequence, records, utf-16, or a codec. Returns each row
/// as text, from the segments between `cuts`. Throws Error as a task would.
std::vector<std::string> read_with(std::string_view reader, const std::string& path,
                                   const std::vector<std::uint64_t>& cuts = {});

}  // namespace mr::test
