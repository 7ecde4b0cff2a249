#include "shuffle/rank_index.hpp"

#include <algorithm>

#include "sort/merge_sort.hpp"

namespace mr::detail {

RankIndex::RankIndex(Runs runs, const Shuffle& shuffle)
    : whole_groups_(shuffle.partitioning == Partitioning::by_rank_of_groups) {
  runs_.reserve(runs.size());
  using Entry = std::pair<const Fence*, Run*>;
  std::vector<Entry> all;
  for (FencedRun& fenced : runs) {
    Run& run = runs_.emplace_back(Run{std::move(fenced)});
    run.before.emplace_back();
    for (const Fence& fence : run.fences) {
      run.before.push_back({run.before.back().records + fence.records, run.before.back().blocks + fence.blocks});
      all.emplace_back(&fence, &run);
    }
  }
  const KeyOrder order = shuffle.order;
  auto less = [&](const Entry& a, const Entry& b) {
    return b.first->key && (!a.first->key || order.before(*a.first->key, *b.first->key));
  };
  merge_sort(std::span(all), std::vector<Entry>(all.size()).data(), less, [](const Entry& /*soon*/) {});

  Place place;
  const std::optional<std::string>* last_key = nullptr;
  for (const auto& [fence, run] : all) {
    place.inside_group =
        whole_groups_ && last_key != nullptr && *last_key && fence->key && order.in_one_group(**last_key, *fence->key);
    places_.push_back(place);
    if (!run->positions.empty()) place.surely_before += run->fences[run->positions.size() - 1].records;
    place.records_before += fence->records;
    run->positions.push_back(places_.size() - 1);
    last_key = &fence->key;
  }
  places_.push_back({place.records_before, place.records_before});
}

RankRange RankIndex::range(std::uint64_t first, std::uint64_t end) const {
  if (first == end) return {};
  const auto from = std::prev(std::partition_point(places_.begin(), places_.end(),
                                                   [&](const Place& place) { return place.records_before <= first; }));
  auto to = std::partition_point(places_.begin(), places_.end(),
                                 [&](const Place& place) { return place.surely_before < end; });
  // The last group may be that of the fence there, and then reaches to the next fence of another.
  if (whole_groups_ && to + 1 != places_.end())
    to = std::find_if(to + 1, places_.end(), [](const Place& place) { return !place.inside_group; });

  RankRange range{{}, first, end - first};
  for (const Run& run : runs_) {
    const auto fences_before = [&](std::vector<Place>::const_iterator place) {
      const auto position = static_cast<std::size_t>(place - places_.begin());
      return static_cast<std::size_t>(std::lower_bound(run.positions.begin(), run.positions.end(), position) -
                                      run.positions.begin());
    };
    // What follows the last fence before the range may reach into it.
    const std::size_t first_fence = std::max<std::size_t>(fences_before(from), 1) - 1;
    const std::size_t end_fence = fences_before(to);
    range.skip -= run.before[first_fence].records;
    if (first_fence >= end_fence) continue;
    RunSlice& slice =
        range.slices.emplace_back(RunSlice{run.id, run.first_block + run.before[first_fence].blocks,
                                           run.first_block + run.before[end_fence].blocks, 0, run.holder});
    for (const Fence& fence : std::span(run.fences).subspan(first_fence, end_fence - first_fence))
      slice.largest_block = std::max(slice.largest_block, fence.largest_block);
  }
  return range;
}

}  // namespace mr::detail
