#include "schedule/table_shares.hpp"

#include <algorithm>
#include <set>

namespace mr::detail {
namespace {

using StageSet = std::set<std::size_t>;

/// By stage: those that have finished when it opens.
std::vector<StageSet> stages_before(const Plan& plan, const std::vector<Stage>& stages, const Broadcasts& candidates) {
  std::vector<std::vector<std::size_t>> writers(plan.shuffles.size());
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const ShuffleId shuffle : stages[stage].shuffles) writers[shuffle].push_back(stage);
  }
  std::vector<StageSet> before(stages.size());
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    if (stages[stage].probes.empty()) continue;
    for (std::vector<std::size_t> to_visit{stage}; !to_visit.empty();) {
      const std::vector<ShuffleId> needs = needs_of(stages[to_visit.back()], plan, candidates);
      to_visit.pop_back();
      for (const ShuffleId shuffle : needs)
        std::ranges::copy_if(writers[shuffle], std::back_inserter(to_visit),
                             [&](std::size_t writer) { return before[stage].insert(writer).second; });
    }
  }
  return before;
}

}  // namespace

std::vector<TableShare> share_table_memory(const Plan& plan, const std::vector<Stage>& stages,
                                           const Broadcasts& candidates, std::uint64_t bytes) {
  struct Group {
    std::vector<NodeId> joins;
    StageSet probers;
  };
  const std::vector<StageSet> before = stages_before(plan, stages, candidates);
  std::map<NodeId, StageSet> probers_of_join;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const NodeId join : stages[stage].probes) probers_of_join[join].insert(stage);
  }
  // By the stages that may be the first to probe them.
  std::map<StageSet, Group> groups;
  for (const auto& [join, probers] : probers_of_join) {
    StageSet first = probers;
    std::erase_if(first, [&, &all = probers](std::size_t stage) {
      return std::ranges::any_of(all, [&](std::size_t other) { return before[stage].contains(other); });
    });
    groups[first].joins.push_back(join);
    groups[first].probers.insert(probers.begin(), probers.end());
  }
  const auto ends_before = [&](const auto& earlier, const auto& later) {
    return std::ranges::all_of(
        later.first, [&](std::size_t stage) { return std::ranges::includes(before[stage], earlier.second.probers); });
  };
  std::vector<TableShare> shares;
  for (const auto& group : groups) {
    const auto at_once = std::ranges::count_if(
        groups, [&](const auto& other) { return !ends_before(group, other) && !ends_before(other, group); });
    shares.push_back({group.second.joins, bytes / static_cast<std::uint64_t>(at_once)});
  }
  return shares;
}

}  // namespace mr::detail
