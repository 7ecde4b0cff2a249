#pragma once

#include <mr/input.hpp>

#include <limits>
#include <optional>

#include "storage/input_files.hpp"

namespace mr::detail {

/// A stretch of a file's content. Of text, it has the lines that begin after `start` and at or before `end`, and the
/// first line if `start` is 0.
struct Segment {
  static constexpr std::uint64_t kToTheEnd = std::numeric_limits<std::int64_t>::max();

  InputFile file;
  std::uint64_t start = 0;
  std::uint64_t end = kToTheEnd;

  /// As far as the stored size tells.
  [[nodiscard]] std::uint64_t length() const {
    return end == kToTheEnd ? std::max(file.version.size, start) - start : end - start;
  }
};

/// One map task's input: part of a file, or several files.
using Split = std::vector<Segment>;

using SplitList = PagedList<Split>;

/// About how many bytes of text it holds.
std::uint64_t estimated_bytes(const InputFile& file);
std::uint64_t estimated_bytes(const InputList& files);

/// Throws UsageError if a stage cannot have that many, as all functions below do.
void check_task_count(std::uint64_t tasks, std::optional<std::uint64_t> split_size);

/// Cuts the files, in their order, into splits of equal work: at least one, and by default so many that `slots`
/// tasks at a time end together.
SplitList make_splits(const InputList& files, std::uint32_t slots, std::optional<std::uint64_t> split_size);

/// `split_size` takes the place of the rule's sizes.
SplitList split_as_hadoop(const InputList& files, const HadoopSplits& rule, std::optional<std::uint64_t> split_size);

/// Reads the files, and makes a split of every `count` lines of each. Throws UsageError for a pipe.
SplitList split_by_lines(const InputList& files, std::uint64_t count);

/// Sets the `content_size` of a large compressed file from how its start expands.
void estimate_content_size(InputFile& file);

}  // namespace mr::detail
