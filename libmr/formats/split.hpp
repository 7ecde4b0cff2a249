#pragma once

#include <limits>
#include <optional>

#include "storage/input_files.hpp"

namespace mr::detail {

/// The lines of a file that begin after `start` and at or before `end`, and the first line if `start` is 0.
struct Segment {
  static constexpr std::uint64_t kToTheEnd = std::numeric_limits<std::int64_t>::max();

  InputFile file;
  std::uint64_t start = 0;
  std::uint64_t end = kToTheEnd;
};

/// One map task's input: part of a file, or several files.
using Split = std::vector<Segment>;

/// About how many bytes of text the files hold.
std::uint64_t estimated_bytes(const std::vector<InputFile>& files);

/// Cuts the files, in their order, into splits of equal work: at least one, and by default so many that `slots`
/// tasks at a time end together.
std::vector<Split> make_splits(const std::vector<InputFile>& files, std::uint32_t slots,
                               std::optional<std::uint64_t> split_size);

}  // namespace mr::detail
