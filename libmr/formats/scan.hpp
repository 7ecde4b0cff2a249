/// Vector searches through padded text, in the widest instructions that the processor has.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mr::detail {

/// A search may write this many offsets past the ones that it found.
inline constexpr std::size_t kScanSlack = 10;

struct Scanner {
  /// Each writes the offsets of its matches in ascending order and returns their number.
  std::size_t (*line_ends)(std::string_view text, std::uint32_t* offsets);
  /// Line ends, the delimiter and the quote, which may be the same.
  std::size_t (*csv_marks)(std::string_view text, char delimiter, char quote, std::uint32_t* offsets);
  /// Bit i is set if byte i of these 64 is ASCII white space.
  std::uint64_t (*spaces)(const char* text);
};

/// All that this processor can run, the fastest first.
std::vector<Scanner> supported_scanners();

const Scanner& scanner();

}  // namespace mr::detail
