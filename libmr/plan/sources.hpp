#pragma once

#include "plan/stages.hpp"
#include "storage/input_files.hpp"

namespace mr::detail {

/// The files of a job, listed once in the driver.
struct Sources {
  /// Throws Error if an input is missing, or the sources of a merge differ in their number of parts.
  explicit Sources(const Plan& plan);

  /// A list for each text source, and one for each source of a merge.
  std::vector<std::vector<InputFile>> files;
  /// For each live source that reads no shuffle: which of those are its own, and about how much it will read.
  std::map<NodeId, std::vector<std::size_t>> lists;
  std::map<NodeId, std::uint64_t> bytes;
};

}  // namespace mr::detail
