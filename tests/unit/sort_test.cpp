#include <gtest/gtest.h>

#include <algorithm>

#include "shuffle/rank_index.hpp"
#include "sort/merge.hpp"
#include "sort/merge_sort.hpp"
#include "sort/radix_sort.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

/// A key, and a value that tells equal keys apart.
using Rows = std::vector<std::pair<std::string, std::string>>;

Rows stably_sorted(Rows rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  return rows;
}

/// Keys with many ties, zero bytes and common starts of every length.
Rows random_rows(Random& random, std::size_t most) {
  const std::string alphabet =
      random.pick<std::string>({{"\0", 1}, {"\0\1", 2}, "0123456789", "a\xFF", "abcdefghijklmnopqrstuvwxyzABC\x80"});
  Lines starts(1 + random.below(4));
  for (std::string& start : starts)
    start = random.text(random.pick({random.below(15), random.skewed(2000), 1520 + random.below(12)}), alphabet);
  const std::size_t tail = 1 + random.below(20);
  Rows rows(random.skewed(most));
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {starts[random.below(starts.size())] + random.text(random.below(tail), alphabet), std::to_string(i)};
  return rows;
}

Buffer block_of(std::span<const Rows::value_type> rows) {
  const auto bytes = std::make_shared<std::string>();
  for (const auto& row : rows) {
    const std::size_t start = bytes->size();
    bytes->resize(start + kLongHeader + row.first.size() + row.second.size());
    const auto copy_of = [](const std::string& text) {
      return [&text](char* to) { return std::copy(text.begin(), text.end(), to); };
    };
    const Record record = write_record(bytes->data() + start, row.first.size(), row.second.size(), copy_of(row.first),
                                       copy_of(row.second));
    bytes->resize(static_cast<std::size_t>(record.end() - bytes->data()));
  }
  bytes->append(kPadding, 'z');
  return {{bytes, bytes->data()}, bytes->size() - kPadding};
}

/// Neighbouring stretches of the rows, each sorted and cut into blocks.
std::vector<std::vector<Rows>> random_runs(Random& random, const Rows& rows) {
  std::vector<std::vector<Rows>> runs;
  const std::size_t longest = 2 + rows.size() / (1 + random.skewed(20));
  for (std::size_t at = 0; at < rows.size();) {
    const std::size_t size = std::min(random.below(longest), rows.size() - at);
    runs.emplace_back();
    for (const auto& row : stably_sorted({rows.data() + at, rows.data() + at + size})) {
      if (runs.back().empty() || random.below(10) == 0) runs.back().emplace_back();
      runs.back().back().push_back(row);
    }
    at += size;
  }
  return runs;
}

TEST(RadixSort, EqualsStableSort) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Rows rows = random_rows(random, 20000);
    const Buffer block = block_of(rows);
    std::vector<SortEntry> entries;
    for (const char* at = block.data(); at != block.end(); at = read_record(at).end())
      entries.push_back(SortEntry::of(at));
    radix_sort(entries, std::vector<SortEntry>(entries.size()).data());
    Rows result;
    for (const SortEntry& entry : entries)
      result.emplace_back(read_record(entry.header).key(), read_record(entry.header).value());
    ASSERT_TRUE(result == stably_sorted(rows)) << "seed " << seed;
  }
}

TEST(MergeSort, EqualsStableSortAndKeepsEveryElementUnderAnyComparator) {
  const auto sort = [](Rows rows, auto less) {
    merge_sort(std::span(rows), Rows(rows.size()).data(), less, [](const auto& /*soon*/) {});
    return rows;
  };
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Rows rows = random_rows(random, 1000);
    ASSERT_TRUE(sort(rows, [](const auto& a, const auto& b) { return a.first < b.first; }) == stably_sorted(rows))
        << "seed " << seed;
    const Rows scrambled = sort(rows, [&](const auto& /*a*/, const auto& /*b*/) { return random.below(3) != 0; });
    ASSERT_TRUE(sort(scrambled, std::less{}) == sort(rows, std::less{})) << "seed " << seed;
  }
}

TEST(Merge, EqualsStableSortAndMarksRepeatedKeys) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Rows rows = random_rows(random, 3000);
    std::vector<BlockSource> sources;
    for (const std::vector<Rows>& run : random_runs(random, rows)) {
      sources.emplace_back(
          [run, next = std::size_t{0}]() mutable { return next == run.size() ? Buffer() : block_of(run[next++]); });
    }
    const std::unique_ptr<RecordStream> merged = merge(std::move(sources), {});
    Rows result;
    for (const SortedRecord* record = nullptr; (record = merged->peek()) != nullptr; merged->pop()) {
      ASSERT_EQ(record->repeats_key, !result.empty() && result.back().first == record->key()) << "seed " << seed;
      result.emplace_back(record->key(), record->value());
    }
    ASSERT_TRUE(result == stably_sorted(rows)) << "seed " << seed;
  }
}

RankRange range_of(const std::vector<std::vector<Rows>>& runs, std::size_t first, std::size_t end) {
  std::map<RunId, std::vector<Fence>> fences;
  for (std::uint32_t run = 0; run < runs.size(); ++run) {
    for (const Rows& block : runs[run]) fences[{{}, run}].push_back({block[0].first, block.size(), 1});
  }
  RankIndex::Runs fenced;
  for (const auto& [id, of_run] : fences) fenced.push_back({id, 1, of_run});
  return RankIndex(fenced, {.partitioning = Partitioning::by_rank}).range(first, end);
}

Rows rows_in(const RankRange& range, const std::vector<std::vector<Rows>>& runs) {
  Rows rows;
  for (const RunSlice& slice : range.slices) {
    for (std::uint64_t i = slice.first; i < slice.end; ++i)
      rows.insert(rows.end(), runs[slice.run.sequence][i].begin(), runs[slice.run.sequence][i].end());
  }
  return stably_sorted(rows);
}

TEST(RankIndex, FindsTheBlocksOfAnyRange) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Rows rows = random_rows(random, 2000);
    const auto runs = random_runs(random, rows);
    const std::size_t first = random.below(rows.size() + 1);
    const std::size_t end = first + random.below(rows.size() - first + 1);
    const RankRange range = range_of(runs, first, end);
    const Rows read = rows_in(range, runs);
    const Rows all = stably_sorted(rows);
    ASSERT_LE(range.skip + range.count, read.size()) << "seed " << seed;
    ASSERT_TRUE(std::equal(all.data() + first, all.data() + end, read.data() + range.skip,
                           read.data() + range.skip + range.count))
        << "seed " << seed;
  }
}

TEST(RankIndex, ReadsLittleBeyondTheRangeEvenIfAllKeysAreEqual) {
  const std::vector<std::vector<Rows>> runs(5, std::vector<Rows>(100, Rows(10, {"key", ""})));
  EXPECT_LE(rows_in(range_of(runs, 2345, 2445), runs).size(), 100 + 2 * 5 * 10);
}

}  // namespace
}  // namespace mr::test
