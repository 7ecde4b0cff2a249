#pragma once

#include <mr/detail/plan.hpp>

#include "task/task_spec.hpp"

namespace mr::detail {

/// Finds, from the runs' fences, which blocks hold a range of ranks in the merge of all runs. Cutting by exact
/// rank, not at sampled keys, gives equal parts that do not depend on how the work was divided.
class RankIndex {
 public:
  struct FencedRun {
    RunId id;
    WorkerId holder;
    std::vector<Fence> fences;
    std::uint64_t first_block = 0;
  };
  /// In upstream order.
  using Runs = std::vector<FencedRun>;

  /// About what it takes for each, apart from keys.
  static constexpr std::size_t kBytesPerRun = 256;
  static constexpr std::size_t kBytesPerFence = 128;

  /// Throws what the shuffle's comparators throw.
  RankIndex(Runs runs, const Shuffle& shuffle);

  /// The ranks from `first` up to `end`; and the rest of the last one's group, if groups are kept whole.
  [[nodiscard]] RankRange range(std::uint64_t first, std::uint64_t end) const;

 private:
  struct Count {
    std::uint64_t records = 0;
    std::uint32_t blocks = 0;
  };

  struct Run : FencedRun {
    std::vector<std::size_t> positions{};  ///< Of each fence among those of all runs.
    std::vector<Count> before{};           ///< Each fence, and the run's end.
  };

  /// The place of a fence in the order of all fences, or their end.
  struct Place {
    std::uint64_t records_before = 0;  ///< Behind the fences before it: no more than these precede it.
    std::uint64_t surely_before = 0;   ///< Those of them that a later one of those fences bounds.
    bool inside_group = false;
  };

  std::vector<Run> runs_;
  std::vector<Place> places_;
  bool whole_groups_;
};

}  // namespace mr::detail
