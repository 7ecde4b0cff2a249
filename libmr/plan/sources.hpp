#pragma once

#include "formats/split.hpp"
#include "plan/stages.hpp"

namespace mr::detail {

/// The files of a job, listed once in the driver.
struct Sources {
  /// Throws Error if an input is missing, or the sources of a merge differ in their number of parts.
  /// `encoding` is for text that names none.
  explicit Sources(const Plan& plan, const std::optional<std::string>& encoding = {});

  /// For the sources that give each task some lines. It reads their files, once those have their final paths.
  void count_lines(const Plan& plan);

  /// A list for each file source, and one for each source of a merge.
  std::vector<InputList> files;
  /// For each live source that reads no shuffle: which of those are its own, and about how much it will read.
  std::map<NodeId, std::vector<std::size_t>> lists;
  std::map<NodeId, std::uint64_t> bytes;
  std::map<NodeId, std::shared_ptr<const SplitList>> line_splits;
};

}  // namespace mr::detail
