#include "memory/paged_list.hpp"

#include <gtest/gtest.h>

#include "counters/counter_totals.hpp"
#include "schedule/shuffle_ledger.hpp"
#include "shuffle/run_summaries.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

TEST(PagedList, BehavesAsAVectorThatIsLargerThanTheCache) {
  using Item = std::pair<std::uint64_t, std::string>;
  Random random(1);
  detail::PagedList<Item> list;
  std::vector<Item> model;
  while (model.size() < 20'000) {
    list.push_back(
        model.emplace_back(random.below(500), std::string(random.below(1000), static_cast<char>(model.size()))));
    const std::size_t index = random.below(model.size());
    if (random.below(10) == 0) list.set(index, model[index] = {random.below(500), "changed"});
    ASSERT_EQ(list[index], model[index]);
  }
  const auto by_number = [](const Item& a, const Item& b) { return a.first < b.first; };
  list.sort(by_number);
  std::ranges::stable_sort(model, by_number);
  ASSERT_EQ(list.size(), model.size());
  for (std::size_t index = 0; index < model.size(); ++index) ASSERT_EQ(list[index], model[index]);
  EXPECT_THROW(static_cast<void>(list[model.size()]), std::out_of_range);
}

detail::RunSummary run_of_blocks(std::uint32_t blocks) {
  detail::RunSummary run{.bytes = blocks, .records = blocks, .checksum = blocks};
  for (std::uint32_t block = 0; block < blocks; ++block) run.fences.push_back({std::to_string(1000 + block), 1, 1, 1});
  return run;
}

TEST(RunSummaries, GetCoarserAndThenFoldWithoutChangingTheirSums) {
  std::optional<std::uint64_t> checksum;
  for (const auto& [bytes, summaries] : {std::pair{10'000'000U, 100U}, {50'000U, 100U}, {5000U, 1U}}) {
    detail::RunSummaries runs(bytes);
    while (runs.count() < 100) runs.add(run_of_blocks(100 + runs.count()));
    const std::vector<detail::RunSummary> reported = runs.take();
    ASSERT_EQ(reported.size(), summaries);
    EXPECT_LT(reported.size() * reported.back().fences.size() * sizeof(detail::Fence), 2 * bytes);
    EXPECT_EQ(folded(reported).records, 14'950);
    EXPECT_EQ(folded(reported).count, 100);
    EXPECT_EQ(*(checksum = checksum.value_or(folded(reported).checksum)), folded(reported).checksum);
  }
}

TEST(ShuffleLedger, ASmallerRankIndexOnlyMakesReadersPassOverMore) {
  detail::ShuffleLedger ledger(1);
  for (std::uint32_t task = 0; task < 10; ++task) ASSERT_FALSE(ledger.commit({0, task, 0}, {1}, {run_of_blocks(1000)}));
  const auto range_within = [&](std::size_t bytes) {
    ledger.free_rank_index();
    return ledger.rank_range({.partitioning = detail::Partitioning::by_rank}, 5005, 5015, bytes);
  };
  for (const auto& [bytes, most_skipped] : {std::pair{10'000'000U, 20U}, {100'000U, 400U}}) {
    const detail::RankRange range = range_within(bytes);
    std::uint64_t before = 0;
    for (const detail::RunSlice& slice : range.slices) before += slice.first;
    EXPECT_EQ(before + range.skip, 5005);
    EXPECT_LT(range.skip, most_skipped);
  }
  EXPECT_TRUE(range_within(1000).is_of_all_runs);
  EXPECT_EQ(range_within(1000).skip, 5005);
}

TEST(CounterTotals, OnlyTheFinalSumHasToFit) {
  const auto counting = [](std::int64_t amount) { return Counters::Groups{{"group", {{"name", amount}}}}; };
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  detail::CounterTotals totals;
  for (const std::int64_t amount : {kMost, kMost, -kMost}) totals.add(counting(amount));
  EXPECT_EQ(totals.counters().get("group", "name"), kMost);
  totals.remove(counting(-kMost));
  EXPECT_THROW(static_cast<void>(totals.counters()), Error);
  for (int attempt = 0; attempt < 2; ++attempt) totals.remove(counting(kMost));
  EXPECT_EQ(totals.counters().size(), 0);
}

}  // namespace
}  // namespace mr::test
