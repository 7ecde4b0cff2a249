#include <fmt/format.h>
#include <mr/testing.hpp>

#include <cmath>
#include <thread>

#include "support/process.hpp"
#include "support/reading.hpp"

namespace mr::test {
namespace {

using Aggregates = JobTest;

TEST_F(Aggregates, FloatsAreSummedWiderThanTheyAre) {
  const auto sum = [&](Job& job) {
    job.from({1, 2})
        .flat_map<std::pair<int, float>>([](int /*half*/, auto& emit) {
          for (int i = 0; i < 2'500'000; ++i) emit(0, 19.99F);
        })
        .group_by_key()
        .sum()
        .write_text(out);
  };
  for (options.threads = 1; options.threads <= 2U; ++*options.threads)
    EXPECT_THAT(run(sum), ElementsAre("0\t99950000"));
}

TEST_F(Aggregates, SumsAndMeansOfDoublesAreTheSameInEveryShapeAndNearestToExact) {
  Random random(1);
  Lines rows;
  std::array<std::int64_t, 3> exact{};
  for (int i = 0; i < 3000; ++i) {
    // Each is a whole number of 2^-30.
    const auto units = static_cast<std::int64_t>(random.skewed(std::size_t{1} << 52));
    const std::size_t key = random.below(exact.size());
    exact[key] += units;
    rows.push_back(fmt::format("{},{}", key, std::ldexp(units, -30)));
    if (i % 10 == 0)
      rows.push_back(
          fmt::format("9,{}", std::ldexp(i % 20 == 0 ? units : -units, static_cast<int>(random.below(1800)) - 900)));
  }
  const auto job = [](Job& plan) {
    const auto prices = plan.read_csv<std::pair<int, double>>(plan.input(0));
    const auto numbered = [](int first) { return [=](int key, double sum) { return std::pair{first + key, sum}; }; };
    prices.group_by_key()
        .sum()
        .union_with(prices.group_by_key().mean().map(numbered(10)))
        .union_with(prices.reduce_by_key(std::plus<double>{}).map(numbered(20)))
        .union_with(prices.aggregate(0.0, std::plus{}, std::plus{}).map(numbered(30)))
        .write_text(plan.output());
  };
  EXPECT_TRUE(same_in_every_shape(job, {{rows}}));
  const Lines sums = run(join_lines(rows), job);
  for (std::size_t key = 0; key < exact.size(); ++key)
    EXPECT_THAT(sums,
                ::testing::Contains(fmt::format("{}\t{}", key, std::ldexp(static_cast<double>(exact[key]), -30))));
}

TEST_F(Aggregates, ATotalOfDoublesLosesNothingOnTheWay) {
  const auto total = [](Job& job) { return job.from({1e300, 1.0, -1e300, 0.5}).total(std::plus{}); };
  for (options.threads = 1; options.threads <= 3U; ++*options.threads)
    EXPECT_EQ(Session(options).run(total).value.get(), 1.5);
}

TEST_F(Aggregates, MinAndMaxPassOverNulls) {
  const auto extremes = [&](Job& job) {
    const auto rows = job.read_csv<std::pair<S, MaybeI>>(in);
    rows.group_by_key().min().join(rows.group_by_key().max()).sort({1}).write_text(out);
  };
  for (options.split_size = 1; options.split_size < 20U; *options.split_size += 4)
    EXPECT_THAT(run("a,3\na,\na,5\nb,\nc,\nc,-1\n", extremes), ElementsAre("a\t3\t5", "b\t\t", "c\t-1\t-1"));
}

TEST_F(Aggregates, SumsAndMeansPassOverNulls) {
  const auto job = [&](Job& plan) {
    const auto rows = plan.read_csv<std::tuple<S, MaybeI, std::optional<double>>>(in);
    const auto whole = rows.map([](S key, MaybeI n, std::optional<double> /*x*/) { return std::pair{key, n}; });
    const auto real = rows.map([](S key, MaybeI /*n*/, std::optional<double> x) { return std::pair{key, x}; });
    whole.group_by_key().sum().join(real.group_by_key().mean()).sort({1}).write_text(out);
  };
  for (options.split_size = 1; options.split_size < 30U; *options.split_size += 4)
    EXPECT_THAT(run("a,,\na,3,1\na,,\na,5,2\nb,,\n", job), ElementsAre("a\t8\t1.5", "b\t\t"));
}

TEST_F(Aggregates, ASumOfBoolsCountsThem) {
  EXPECT_THAT(run("a,true\na,true\na,false\na,true\n",
                  [&](Job& job) { job.read_csv<std::pair<S, bool>>(in).group_by_key().sum().write_text(out); }),
              ElementsAre("a\t3"));
}

TEST_F(Aggregates, ANullInAnyPartOfAKeyMatchesNothing) {
  using Key = std::pair<MaybeI, MaybeI>;
  const std::vector<std::pair<Key, int>> rows{{{1, {}}, 7}, {{1, 2}, 8}};
  for (const JoinStrategy strategy : {JoinStrategy::shuffle, JoinStrategy::broadcast}) {
    EXPECT_THAT(run([&](Job& job) { job.from(rows).join(job.from(rows), strategy).write_text(out); }),
                ElementsAre("1\t2\t8\t8"));
    EXPECT_THAT(run([&](Job& job) { job.from(rows).anti_join(job.from(rows), strategy).write_text(out); }),
                ElementsAre("1\t\t7"));
  }
  EXPECT_THAT(sorted(run([&](Job& job) { job.from(rows).full_join(job.from(rows)).write_text(out); })),
              ElementsAre("1\t\t\t7", "1\t\t7\t", "1\t2\t8\t8"));
  const auto sides = [](const Key& /*key*/, auto& left, auto& right, auto& emit) {
    emit(!left.empty(), !right.empty());
  };
  EXPECT_THAT(sorted(run([&](Job& job) {
                cogroup(job.from(rows), job.from(rows)).reduce<std::pair<bool, bool>>(sides).write_text(out);
              })),
              ElementsAre("false\ttrue", "true\tfalse", "true\ttrue"));
}

TEST_F(Aggregates, WhichJoinIsBroadcastDoesNotDependOnWhichIsReadyFirst) {
  const auto job_in_which = [&](int slow) {
    return [=, this](Job& job) {
      const auto joined = [&](int which) {
        const auto keys = [&](const std::vector<int>& counts, int delay) {
          return job.from(counts).flat_map<std::pair<int, int>>([=](int end, auto& emit) {
            std::this_thread::sleep_for(std::chrono::milliseconds(delay));
            for (int key = end; key > 0; --key) emit(key, which);
          });
        };
        return keys({10, 10, 10, 10}, 100)
            .join(keys({49'000}, which == slow ? 100 : 0))
            .map([](int key, int mine, int /*other*/) {
              return std::pair{mine, key};
            });
      };
      joined(0).union_with(joined(1)).reduce_by_key([](int first, int /*later*/) { return first; }).write_text(out);
    };
  };
  options.memory = 16 << 20;
  options.reducers = 2;
  const Lines first = run(job_in_which(0));
  const std::int64_t broadcasts = counters.get(Builtin::BROADCAST_JOINS);
  EXPECT_EQ(run(job_in_which(1)), first);
  EXPECT_EQ(counters.get(Builtin::BROADCAST_JOINS), broadcasts);
}

TEST_F(Aggregates, StreamingSumsDoublesExactly) {
  dir.write("in", "DoubleValueSum:a\t1e300\nDoubleValueSum:a\t1.5\nDoubleValueSum:a\t-1e300\n");
  ASSERT_EQ(
      Process({program("mr"), "streaming", "-input", in, "-output", out, "-mapper", "cat", "-reducer", "aggregate"})
          .finish()
          .status,
      0);
  EXPECT_THAT(read_output(out), ElementsAre("a\t1.5"));
}

}  // namespace
}  // namespace mr::test
