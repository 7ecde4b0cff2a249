#include "shuffle/rank_index.hpp"

#include <algorithm>

namespace mr::detail {

RankIndex::RankIndex(const Runs& runs) {
  runs_.reserve(runs.size());
  std::vector<std::pair<const Fence*, Run*>> all;
  for (const auto& [id, fences] : runs) {
    Run& run = runs_.emplace_back(Run{id, fences});
    run.records_before.push_back(0);
    for (const Fence& fence : run.fences) {
      run.records_before.push_back(run.records_before.back() + fence.records);
      all.emplace_back(&fence, &run);
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.first->key < b.first->key; });

  Place place{0, 0, 0};
  for (const auto& [fence, run] : all) {
    const bool unsure = place.position != 0 && fence->key.size() == Fence::kKeyLimit &&
                        fence->key == all[place.position - 1].first->key;
    if (!unsure) places_.push_back(place);
    if (!run->positions.empty()) place.surely_before += run->fences[run->positions.size() - 1].records;
    place.records_before += fence->records;
    run->positions.push_back(place.position++);
  }
  places_.push_back({place.position, place.records_before, place.records_before});
}

RankRange RankIndex::range(std::uint64_t first, std::uint64_t end) const {
  if (first == end) return {};
  const auto from = std::prev(std::partition_point(places_.begin(), places_.end(),
                                                   [&](const Place& place) { return place.records_before <= first; }));
  const auto to = std::partition_point(places_.begin(), places_.end(),
                                       [&](const Place& place) { return place.surely_before < end; });
  RankRange range{{}, first, end - first};
  for (const Run& run : runs_) {
    const auto blocks_before = [&](const Place& place) {
      return static_cast<std::uint32_t>(std::lower_bound(run.positions.begin(), run.positions.end(), place.position) -
                                        run.positions.begin());
    };
    // The last block that starts before the range may reach into it.
    RunSlice slice{run.id, std::max(blocks_before(*from), 1U) - 1, blocks_before(*to)};
    for (std::uint32_t block = slice.first; block < slice.end; ++block)
      slice.largest_block = std::max(slice.largest_block, run.fences[block].size);
    range.skip -= run.records_before[slice.first];
    if (slice.first < slice.end) range.slices.push_back(slice);
  }
  return range;
}

}  // namespace mr::detail
