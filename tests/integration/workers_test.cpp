// Jobs on worker processes, which are this program.
#include <mr/testing/cluster.hpp>
#include <unistd.h>

#include <csignal>
#include <numeric>
#include <thread>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using ::testing::Gt;
using ::testing::ThrowsMessage;
using Kind = Fault::Kind;
using Moment = Fault::Moment;
using Pair = std::pair<int, int>;

/// Stages: both inputs, the join unless it is broadcast, the sums, and their sort.
void spend_by_region(Job& job) {
  const auto regions = job.read_csv<Pair>(job.input(0));
  job.read_csv<Pair>(job.input(1))
      .join(regions)
      .map([](int /*customer*/, int cents, int region, Context& context) {
        context.counter("user", "cents") += cents;
        return Pair{region, cents};
      })
      .reduce_by_key(std::plus{})
      .sort()
      .write_text(job.output());
}

Given sales() {
  Given given{.inputs = {{}, {}}};
  for (int customer = 0; customer < 900; ++customer)
    given.inputs[0].push_back(std::to_string(customer) + "," + std::to_string(customer % 40));
  for (int order = 0; order < 2000; ++order)
    given.inputs[1].push_back(std::to_string(300 + order * 7 % 700) + "," + std::to_string(order));
  return given;
}

Outcome expect_same_as_in_one_process(const LocalCluster& cluster, Options options = {}) {
  options.reducers = 3;
  const Outcome local = run(spend_by_region, sales(), options);
  Outcome remote = cluster.run(spend_by_region, sales(), options);
  EXPECT_EQ(remote.parts, local.parts);
  EXPECT_EQ(remote.counters.groups().at("user"), local.counters.groups().at("user"));
  for (const Builtin counter :
       {Builtin::MAP_INPUT_RECORDS, Builtin::JOIN_MATCHED_LEFT_ROWS, Builtin::JOIN_MATCHED_RIGHT_ROWS,
        Builtin::JOIN_UNMATCHED_RIGHT_ROWS, Builtin::BROADCAST_JOINS})
    EXPECT_THAT(remote, HasCounter(counter, local.counters.get(counter)));
  return remote;
}

TEST(Workers, GiveTheAnswerOfOneProcessInEveryShape) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_THAT(expect_same_as_in_one_process({}, shape_of(seed, sales())), HasCounter(Builtin::LOST_WORKERS, 0));
  }
}

TEST(Workers, AKillInAnyStageChangesNothing) {
  for (const JoinStrategy strategy : {JoinStrategy::shuffle, JoinStrategy::broadcast}) {
    for (std::uint32_t stage = 1; stage <= 5; ++stage) {
      if (stage == 3 && strategy == JoinStrategy::broadcast) continue;
      SCOPED_TRACE(stage);
      const Fault kill{Kind::kill, stage, 1, stage % 2 == 0 ? Moment::start : Moment::end};
      const Outcome outcome = expect_same_as_in_one_process({.faults = {kill}}, {.shape = {.join_strategy = strategy}});
      EXPECT_THAT(outcome, HasCounter(Builtin::LOST_WORKERS, 1));
      EXPECT_THAT(outcome, HasCounter(Builtin::RECOMPUTED_TASKS, Gt(stage == 5 ? 1 : -1))) << "across stages";
    }
  }
}

TEST(Workers, OneThatIsFrozenStuckOrCorruptIsReplaced) {
  for (const Kind kind : {Kind::freeze, Kind::hang, Kind::corrupt}) {
    const LocalCluster cluster{.faults = {{kind, 4, 0, Moment::end}}};
    EXPECT_THAT(expect_same_as_in_one_process(cluster, {.speculate = false}), HasCounter(Builtin::LOST_WORKERS, Gt(0)));
  }
}

TEST(Workers, AStragglerIsOvertaken) {
  const Outcome outcome =
      expect_same_as_in_one_process({.faults = {{Kind::hang, 2, 0}}}, {.task_timeout = std::chrono::hours(1)});
  EXPECT_THAT(outcome, AllOf(HasCounter(Builtin::SPECULATIVE_ATTEMPTS, Gt(0)), HasCounter(Builtin::LOST_WORKERS, 0)));
}

TEST(Workers, AFaultThatNeverStrikesFailsTheTest) {
  EXPECT_THAT(
      [] {
        LocalCluster({.faults = {{Kind::kill, 9}}}).run(copy_lines, {{{"a"}}});
      },
      ThrowsMessage<UsageError>(HasSubstr("no task 0 in stage 9")));
}

TEST(Workers, ASlowTaskThatMakesProgressIsLeftAlone) {
  const auto slow = [](Job& job) {
    job.read_lines(job.inputs())
        .filter(
            [](std::string_view /*line*/) { return std::this_thread::sleep_for(std::chrono::milliseconds(50)), true; })
        .write_text(job.output());
  };
  const Outcome outcome = LocalCluster{1}.run(slow, {{Lines(30, "x")}},
                                              {.split_size = 1000, .task_timeout = std::chrono::milliseconds(700)});
  EXPECT_THAT(outcome, AllOf(HasRows(Lines(30, "x")), HasCounter(Builtin::LOST_WORKERS, 0)));
}

TEST(Workers, ATaskThatKeepsCrashingFailsTheJobWithItsSignalPlaceAndLastWords) {
  const auto crash = [](Job& job) {
    job.read_lines(job.inputs())
        .filter([](std::string_view line) {
          if (line == "poison" && std::fputs("last words\n", stderr) >= 0) std::abort();
          return true;
        })
        .write_text(job.output());
  };
  EXPECT_THAT(
      [&] {
        LocalCluster{2}.run(crash, {{{"a", "b", "c", "d", "poison", "e"}}}, {.threads = 2, .split_size = 3});
      },
      ThrowsMessage<Error>(AllOf(HasSubstr("SIGABRT"), HasSubstr("last words"),
                                 ::testing::ContainsRegex("at byte 8 of .*/input-0"), HasSubstr("tried 4 times"))));
}

TEST(Workers, WhatReadARandomTaskIsRedoneWithIt) {
  const auto scatter = [](Job& job) {
    job.read_lines(job.inputs())
        .map([](std::string_view line) {
          return std::pair{std::random_device{}(), line};
        })
        .sort()
        .map([](unsigned /*key*/, std::string_view line) { return line; })
        .write_text(job.output());
  };
  const Lines lines = sales().inputs[1];
  const Outcome outcome = LocalCluster{.faults = {{Kind::kill, 2, 8}}}.run(scatter, {{lines}}, {.reducers = 9});
  EXPECT_THAT(outcome, AllOf(HasRows(lines), HasCounter(Builtin::RECOMPUTED_TASKS, Gt(5))));
}

TEST(Workers, AReportThatCannotBeSentFailsTheJobWithItsCause) {
  const auto count = [](Job& job) {
    job.read_lines(job.inputs())
        .filter([](std::string_view /*line*/, Context& context) {
          return ++context.counter("user", std::string(257 << 20, 'x')) != 0;
        })
        .write_text(job.output());
  };
  EXPECT_THAT([&] { LocalCluster{1}.run(count, {{{"a"}}}); }, ThrowsMessage<Error>(HasSubstr("the task's counters")));
}

TEST(Workers, TooManyForTheirMemoryAreRefused) {
  EXPECT_THAT([] { LocalCluster{100}.run(spend_by_region, sales(), {.memory = 16 << 20}); },
              ThrowsMessage<UsageError>(HasSubstr("among 100 workers")));
}

TEST(Workers, ALargeRecordAndSideDataArrive) {
  const auto tag = [](Job& job) {
    job.read_lines(job.inputs())
        .sort()
        .map([](std::string_view line, Context& context) {
          return std::pair{line.size(), read_file(context.side_file("tag"))[0]};
        })
        .write_text(job.output());
  };
  const Given given{.inputs = {{"a", std::string(1'500'000, 'b'), std::string(1'900'000, 'c')}},
                    .side_files = {{"tag", {"x"}}}};
  EXPECT_THAT(LocalCluster{}.run(tag, given, {.memory = 16 << 20}).rows,
              ElementsAre("1\tx", "1500000\tx", "1900000\tx"));
}

using CachedPairs = Cached<int, int>;

CachedPairs first_numbers(Job& job) {
  std::vector<int> keys(100);
  std::iota(keys.begin(), keys.end(), 0);
  return job.from(keys).map([](int key) { return Pair{key, key}; }).cache();
}

std::pair<CachedPairs, Collected<Pair>> next_numbers(Job& job, const CachedPairs& numbers) {
  const auto next = job.read(numbers)
                        .map([size = static_cast<int>(numbers.size())](int key, int value) {
                          return Pair{(key + 1) % size, value + 1};
                        })
                        .reduce_by_key(std::plus{});
  return {next.cache(), next.collect()};
}

TEST(Workers, ALoopKeepsItsCachedDataThroughAKillInEveryRound) {
  LocalCluster cluster;
  for (std::uint32_t job = 2; job <= 7; ++job)
    cluster.faults.push_back({Kind::kill, 1 + job % 2, job % 3, Moment::end, job});
  Session session(cluster.options({.quiet = true}));
  CachedPairs numbers = session.run(first_numbers).value;
  for (int round = 1; round <= 6; ++round) {
    const auto result = session.run(next_numbers, numbers);
    numbers = result.value.first;
    std::vector<Pair> expected;
    expected.reserve(100);
    for (int key = 0; key < 100; ++key) expected.emplace_back((key + round) % 100, key + round);
    ASSERT_THAT(result.value.second.rows(), ::testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(result.counters.get(Builtin::LOST_WORKERS), 1);
  }
}

void crash_on(Job& job, const CachedPairs& numbers) {
  static_cast<void>(
      job.read(numbers).filter([](int key, int /*value*/) { return key != 5 || std::raise(SIGKILL) != 0; }).count());
}

TEST(Workers, ASessionKeepsItsCachedDataThroughAJobThatKeepsCrashing) {
  Session session(LocalCluster{2}.options({.quiet = true}));
  const CachedPairs numbers = session.run(first_numbers).value;
  EXPECT_THAT([&] { session.run(crash_on, numbers); }, ThrowsMessage<Error>(HasSubstr("tried 4 times")));
  EXPECT_EQ(session.run(next_numbers, numbers).value.second.rows().size(), 100);
}

TEST(Workers, AJobThatTheyCannotBuildAgainIsRefused) {
  const auto differs = [](Job& job) {
    job.read_lines(job.inputs()).write_text(job.output() + std::to_string(getpid()));
  };
  EXPECT_THAT([&] { LocalCluster{1}.run(differs, {{{"a"}}}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("worker 1: "), HasSubstr("built another plan"))));
  EXPECT_THAT([] { run(copy_lines, {{{"a"}}}, {.workers = 1}); },
              ThrowsMessage<UsageError>(HasSubstr("pass that to mr::init")));
}

}  // namespace
}  // namespace mr::test

int main(int argc, char** argv) {
  mr::testing::init(
      argc, argv,
      {{"first", mr::test::first_numbers}, {"next", mr::test::next_numbers}, {"crash", mr::test::crash_on}});
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
