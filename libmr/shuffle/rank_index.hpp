#pragma once

#include <map>

#include "task/task_spec.hpp"

namespace mr::detail {

/// Finds, from the first key of each block, which blocks hold a range of ranks in the merge of all runs. Cutting by
/// exact rank, not at sampled keys, gives equal parts that do not depend on how the work was divided.
class RankIndex {
 public:
  using Runs = std::map<RunId, std::span<const Fence>>;

  /// The fences outlive the index.
  explicit RankIndex(const Runs& runs);

  [[nodiscard]] std::uint64_t records() const { return places_.back().records_before; }

  /// The ranks from `first` up to `end`.
  [[nodiscard]] RankRange range(std::uint64_t first, std::uint64_t end) const;

 private:
  struct Run {
    RunId id;
    std::span<const Fence> fences;
    std::vector<std::size_t> positions{};  ///< Of each fence among those of all runs.
    std::vector<std::uint64_t> records_before{};
  };

  /// A position among all fences at which the order is certain: not between two keys that were cut to the same.
  struct Place {
    std::size_t position;
    std::uint64_t records_before;  ///< In the blocks that start before it: no more than these precede it.
    std::uint64_t surely_before;   ///< In those of them that also end before it.
  };

  std::vector<Run> runs_;
  std::vector<Place> places_;
};

}  // namespace mr::detail
