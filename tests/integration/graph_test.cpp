// Plans that branch and meet, and drivers that run several jobs.

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using Graph = JobTest;
using Pairs = std::vector<std::pair<int, int>>;

Pairs squares(int count) {
  Pairs pairs;
  for (int n = 0; n < count; ++n) pairs.emplace_back(n, n * n);
  return pairs;
}

TEST_F(Graph, AUnionTakesInputsOfDifferentFormatsToOneShuffleOrOutput) {
  dir.write("csv", "a,5\nc,1\n");
  options.reducers = 3;
  const Lines totals = run("a b\na\n", [&](Job& job) {
    const auto all =
        job.read_lines(in).flat_map(TokenCounter{}).union_with(job.read_csv<TokenCounter::Emits>(dir / "csv"));
    all.reduce_by_key(std::plus{}).write_text(out);
    all.union_with(all.filter([](std::string_view word, std::int64_t /*count*/) { return word == "b"; }))
        .write_text(dir / "all");
  });
  EXPECT_THAT(sorted(totals), ElementsAre("a\t7", "b\t1", "c\t1"));
  EXPECT_THAT(sorted(read_output(dir / "all")), ElementsAre("a\t1", "a\t1", "a\t5", "b\t1", "b\t1", "c\t1"));
  EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 4);
}

TEST_F(Graph, BranchesThatMeetAgainKeepOneOrderAtAnySplitSize) {
  const auto job = [this](Job& plan) {
    const auto lines = plan.read_lines(in);
    lines.union_with(lines.map([](std::string_view line) { return line.substr(1); })).write_text(out);
  };
  options.split_size = 1;
  const Lines finely_split = run("ab\ncd\nef\n", job);
  options.split_size = 1000;
  EXPECT_EQ(run(job), finely_split);
}

TEST_F(Graph, NoOutputAppearsUnlessAllCan) {
  const auto block_second = [&](std::string_view /*line*/) { return !dir.write("second/in-the-way", "").empty(); };
  dir.write("in", "a\n");
  EXPECT_THROW(Session(options).run([&](Job& job) {
    job.read_lines(in).write_text(out);
    job.read_lines(in).filter(block_second).write_text(dir / "second");
  }),
               Error);
  EXPECT_THAT(names_in(dir.path()), ElementsAre("in", "second"));
}

TEST_F(Graph, PairsThatAreAlreadyPartitionedStayInPlace) {
  options.reducers = 4;
  const auto job = [this](Job& plan) {
    plan.from(squares(100))
        .reduce_by_key(std::plus{})
        .filter([](int key, int /*square*/) { return key < 3; })
        .map_values([](int square) { return -square; })
        .group_by_key()
        .max()
        .write_text(out);
  };
  EXPECT_THAT(sorted(run(job)), ElementsAre("0\t0", "1\t-1", "2\t-4"));
  EXPECT_EQ(counters.get(Builtin::SHUFFLED_MAPS), 2 * 4) << "only the first shuffle";

  options.explain = true;
  ::testing::internal::CaptureStdout();
  EXPECT_THROW(Session(options).run(job), Explained);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), R"(stage 1: from > reduce_by_key
  reads  100 rows from memory
  writes shuffle 1 (partitioned by key, combined)
stage 2: reduce_by_key > filter > map_values > max
  reads  shuffle 1
  writes blocks 2 (already partitioned: no shuffle, combined)
stage 3: max > write_text
  reads  blocks 2
  writes )" + out + "\n");
}

TEST_F(Graph, RowsAndTotalsComeBackToTheDriver) {
  options.shape.tiny_buffers = true;
  options.reducers = 3;
  const auto [sorted_rows, count, sum, longest, none] =
      Session(options)
          .run([](Job& job) {
            const auto names = job.from<std::string_view>({"cc", "a", "bbb", ""});
            const auto sizes = names.map(&std::string_view::size);
            const auto larger = [](std::size_t a, std::size_t b) { return std::max(a, b); };
            return std::tuple{names.sort().collect(), names.count(), sizes.total(std::plus{}),
                              sizes.aggregate_all(std::size_t{0}, larger, larger),
                              job.from<int>({}).total(std::plus{})};
          })
          .value;
  EXPECT_THAT(sorted_rows.rows(), ElementsAre("", "a", "bbb", "cc"));
  EXPECT_EQ(count.get(), 4);
  EXPECT_EQ(sum.get(), 6);
  EXPECT_EQ(longest.get(), 3);
  EXPECT_EQ(none.get(), std::nullopt);
}

using CachedNumbers = Cached<int, int>;

CachedNumbers load(Job& job, int count) { return job.from(squares(count)).cache(); }

CachedNumbers add(Job& job, const CachedNumbers& a, const CachedNumbers& b) {
  return job.read(a).join(job.read(b)).map([](int key, int x, int y) { return std::pair{key, x + y}; }).cache();
}

TEST_F(Graph, ALoopOverCachedDatasetsShufflesOnlyWhatIsNew) {
  options.memory = 1 << 20;
  options.reducers = 3;
  Session session(options);
  const CachedNumbers base = session.run(load, 5000).value;
  CachedNumbers total = base;
  for (int round = 0; round < 30; ++round) {
    const auto result = session.run(add, total, base);
    total = result.value;
    EXPECT_EQ(result.counters.get(Builtin::TOTAL_LAUNCHED_MAPS), 0);
    EXPECT_EQ(result.counters.get(Builtin::REDUCE_OUTPUT_RECORDS), 5000);
    EXPECT_EQ(result.counters.get(Builtin::SPILLED_RECORDS), 0) << "earlier rounds are freed";
  }
  EXPECT_EQ(total.size(), 5000);
  const auto first = [](int /*key*/, auto& values) { return *values.begin(); };
  const auto result =
      session.run([&](Job& job) { return job.read(total).group_by_key().reduce(first).sort().collect(); });
  EXPECT_EQ(result.value.rows().at(4999), std::pair(4999, 31 * 4999 * 4999));
}

TEST_F(Graph, CachedDatasetsSpillAndMayDifferInTheirPartitions) {
  options.shape.tiny_buffers = true;
  Session session(options);
  const auto cache_in = [&](std::size_t partitions) {
    return session
        .run([&](Job& job) { return job.from(squares(300)).group_by_key().partitions(partitions).sum().cache(); })
        .value;
  };
  const CachedNumbers sums = session.run(add, cache_in(2), cache_in(5)).value;
  Pairs expected = squares(300);
  for (auto& [key, square] : expected) square *= 2;
  EXPECT_EQ(session.run([&](Job& job) { return job.read(sums).sort().collect(); }).value.rows(), expected);
}

TEST_F(Graph, AHandleIsOfNoUseTooEarlyOrInAnotherSession) {
  EXPECT_THAT(failure_of([](Job& job) { static_cast<void>(job.from({1}).collect().rows()); }),
              HasSubstr("only once that job has succeeded"));
  const CachedNumbers elsewhere = Session(options).run(load, 3).value;
  EXPECT_THAT(failure_of([&](Job& job) { job.read(elsewhere).write_text(out); }),
              HasSubstr("only in the session that made it"));
}

}  // namespace
}  // namespace mr::test
