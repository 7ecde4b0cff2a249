#include <gmock/gmock.h>

#include "schedule/scheduler.hpp"
#include "simulation/simulation.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

InputFile file_of(std::uint64_t size, Compression compression = Compression::none) {
  return {"f", "f", compression, false, {size}};
}

/// Two map tasks that feed two reducers, on two workers with a slot each.
class SchedulerTest : public ::testing::Test {
 protected:
  SchedulerTest() {
    for (const WorkerId id : {1U, 2U}) scheduler.add_worker({id}, "w" + std::to_string(id), 1);
    maps = take<Start>();
  }

  template <class Wanted>
  std::vector<Wanted> take() {
    for (Order& order : scheduler.take_orders(now)) orders.push_back(std::move(order));
    std::vector<Wanted> found;
    std::erase_if(orders, [&](const Order& order) {
      if (const auto* wanted = std::get_if<Wanted>(&order)) found.push_back(*wanted);
      return std::holds_alternative<Wanted>(order);
    });
    return found;
  }

  void succeed(const Start& start, std::int64_t counted = 0, std::uint64_t checksum = 7) {
    AttemptReport report{start.spec.id};
    if (start.spec.id.stage == 0) report.shuffles = {{0, {{.bytes = 10, .checksum = checksum}}}};
    report.counters.add("group", "name", counted);
    scheduler.finish(start.worker, report, now);
  }
  void fail(const Start& start, Failure::Kind kind, WorkerId culprit = 0) {
    scheduler.finish(start.worker, {start.spec.id, Failure{kind, "why", culprit}}, now);
  }
  std::vector<Start> start_reducers() {
    for (const Start& map : maps) succeed(map);
    return take<Start>();
  }

  static Plan two_stages(const std::string& input) {
    Plan plan{{}, {Shuffle{}}, {"out"}, {}};
    plan.add({"map", "", FileSource{{input}, {}}});
    plan.add({"", "", Chain{{0}, 0, {}, {}}});
    plan.add({"reduce", "", ShuffleSource{}, {0}});
    plan.add({"", "", Chain{{2}, {}, 0, {}}});
    return plan;
  }

  const TempDir dir;
  const Plan plan = two_stages(dir.write("in", std::string(200, 'x')));
  const Sources sources{plan};
  const Options options{.reducers = 2, .split_size = 100, .workers = 2};
  Datasets datasets;
  Scheduler scheduler{plan, sources, options, {2, {1 << 20, 1}}, datasets, 1};
  Time now{};
  std::vector<Order> orders;
  std::vector<Start> maps;
};

TEST_F(SchedulerTest, AReducerStartsOnceAllItsInputIsCommitted) {
  succeed(maps.at(1));
  EXPECT_THAT(take<Start>(), IsEmpty());
  succeed(maps.at(0));

  const std::vector<Start> reducers = take<Start>();
  EXPECT_THAT(reducers.at(1).spec.sites.at(0).whereabouts->holdings, SizeIs(2));
  EXPECT_FALSE(scheduler.over());
  for (const Start& reducer : reducers) succeed(reducer);
  EXPECT_TRUE(scheduler.over());
  EXPECT_THAT(take<Spent>(), SizeIs(1));
}

TEST_F(SchedulerTest, FailedLateAndRepeatedReportsNeverCount) {
  fail(maps[0], Failure::Kind::transient);
  const Start retry = take<Start>().at(0);
  succeed(maps[0], 100);
  succeed(retry, 1);
  succeed(retry, 100);
  succeed(maps[1], 2);
  for (const Start& reducer : take<Start>()) succeed(reducer, 2);

  EXPECT_EQ(scheduler.totals().get("group", "name"), 7);
  EXPECT_EQ(scheduler.totals().get(Builtin::TOTAL_LAUNCHED_MAPS), 3);
  EXPECT_EQ(scheduler.totals().get(Builtin::NUM_FAILED_MAPS), 1);
}

TEST_F(SchedulerTest, AFailedJobCancelsItsAttemptsAndCommitsNone) {
  fail(maps[1], Failure::Kind::error);
  EXPECT_EQ(take<Cancel>().at(0).attempt, maps[0].spec.id);
  succeed(maps[0]);
  EXPECT_THAT(take<Discard>(), SizeIs(2));
  EXPECT_THAT(take<Start>(), IsEmpty());
  EXPECT_THAT(scheduler.failure().value().message, HasSubstr("why\n(stage 1: map; map task 1 on w2)"));
}

TEST_F(SchedulerTest, LostRunsThatNobodyNeedsAreNotMadeAgain) {
  for (const Start& reducer : start_reducers()) succeed(reducer);
  scheduler.lose_worker(1, {});
  EXPECT_TRUE(scheduler.over());
}

TEST_F(SchedulerTest, ReadersAreRedoneOnlyIfARerunDiffers) {
  const std::vector<Start> reducers = start_reducers();
  succeed(reducers.at(0));
  scheduler.lose_worker(2, {});
  succeed(take<Start>().at(0));
  EXPECT_EQ(take<Start>().at(0).spec.id, (AttemptId{1, 1, 1}));

  scheduler.add_worker({3}, "w3", 2);
  scheduler.lose_worker(1, {});
  for (const Start& map : take<Start>()) succeed(map, 0, /*checksum=*/8);
  EXPECT_THAT(take<Start>(), SizeIs(2));
}

TEST_F(SchedulerTest, AStragglerGetsASecondAttemptElsewhereAndTheFirstToEndCounts) {
  now = Time(1000);
  succeed(maps[0]);
  scheduler.tick(now = Time(2500));
  EXPECT_THAT(take<Start>(), IsEmpty());
  scheduler.tick(now = Time(3500));
  const Start second = take<Start>().at(0);
  EXPECT_EQ(second.worker, maps[0].worker);

  succeed(second, 1);
  EXPECT_EQ(take<Cancel>().at(0).attempt, maps[1].spec.id);
  succeed(maps[1], 100);
  for (const Start& reducer : take<Start>()) succeed(reducer);
  EXPECT_EQ(scheduler.totals().get("group", "name"), 1);
}

TEST_F(SchedulerTest, ALinkThatStaysCutCostsOneOfItsWorkers) {
  fail(start_reducers().at(0), Failure::Kind::unreachable, 2);
  EXPECT_THAT(take<Start>(), IsEmpty()) << "it pauses, since the holder may just have died";
  EXPECT_THAT(take<Dismiss>(), IsEmpty());
  scheduler.tick(now = Time(3000));
  fail(take<Start>().at(0), Failure::Kind::unreachable, 2);
  EXPECT_EQ(take<Dismiss>().at(0).reason, "w1 cannot fetch from w2: why");
}

TEST_F(SchedulerTest, AFullScratchDiskFailsTheJobOnlyOnTheLastWorker) {
  fail(maps[0], Failure::Kind::storage);
  EXPECT_THAT(take<Start>(), IsEmpty());
  succeed(maps[1]);
  const Start retry = take<Start>().at(0);
  EXPECT_EQ(retry.worker, maps[1].worker);
  fail(retry, Failure::Kind::storage);
  for (const Time time : {Time(0), Time(3000)}) scheduler.tick(time);
  EXPECT_THAT(scheduler.failure().value().message, HasSubstr("no other worker is left to try"));
}

TEST(Datasets, EachPartHasTwoCopiesAndIsLostOnlyWithBoth) {
  Datasets datasets;
  for (const WorkerId id : {1U, 2U, 3U}) datasets.add_worker({id});
  datasets.add({9, {{{1}, 1, 5}}}, {});
  datasets.end_copy(datasets.start_copies().at(0).ticket, Datasets::Copy::refused);
  const CopyRuns copy = datasets.start_copies().at(0);
  EXPECT_EQ(copy.worker, 3);
  EXPECT_FALSE(datasets.are_safe());
  datasets.end_copy(copy.ticket, Datasets::Copy::made);
  EXPECT_TRUE(datasets.are_safe());

  datasets.add_worker({4});
  datasets.lose_worker(1, "first");
  EXPECT_EQ(datasets.whereabouts(9)->holdings.at(0).holder.id, 3);
  EXPECT_EQ(datasets.start_copies().at(0).worker, 4);
  datasets.lose_worker(3, "second");
  EXPECT_THAT([&] { return datasets.whereabouts(9); }, ::testing::ThrowsMessage<Error>(HasSubstr("second")));
}

TEST(Simulation, TenThousandFaultSchedulesEndWithConsistentResults) {
  Counters all;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    try {
      all.add(simulate(random_scenario(seed)));
    } catch (const std::exception& error) {
      FAIL() << "seed " << seed << ": " << error.what();
    }
  }
  for (const char* event : {"kill", "freeze", "dead node", "cut link", "corruption", "full disk", "late report",
                            "dismissal", "differing rerun", "transient failure", "queued task"})
    EXPECT_GT(all.get("simulated", event), 300) << event;
  for (const Builtin counter : {Builtin::RECOMPUTED_TASKS, Builtin::SPECULATIVE_ATTEMPTS, Builtin::BROADCAST_JOINS})
    EXPECT_GT(all.get(counter), 300);
  EXPECT_LT(all.get("simulated", "failed job"), 10);
  EXPECT_LT(all.get("simulated", "job without scratch"), 200);
}

TEST(Simulation, AllSchedulesOfAJobAgreeOnEveryChoice) {
  Counters all;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Scenario scenario = seed % 2 == 0 ? scenario_of_joins(seed) : random_scenario(seed);
    Choices choices;
    for (scenario.seed = 0; scenario.seed < 5; ++scenario.seed)
      ASSERT_NO_THROW(all.add(simulate(scenario, &choices))) << "job " << seed << ", schedule " << scenario.seed;
  }
  EXPECT_GT(all.get(Builtin::BROADCAST_JOINS), 1000);
}

InputList copies_of(const InputFile& file, std::size_t count = 1) {
  InputList files;
  while (files.size() < count) files.push_back(file);
  return files;
}

TEST(Splits, ManySmallFilesShareATaskThatCanHoldTheirNames) {
  EXPECT_EQ(make_splits(copies_of(file_of(500), 4000), 4, {}).size(), 4);
  EXPECT_EQ(make_splits(copies_of(file_of(500), 20), 4, {}).size(), 1);
  EXPECT_LT(make_splits(copies_of(file_of(500), 100'000), 4, {})[0].size(), 2000);
}

TEST(Splits, ALargeFileIsCutEvenlyUnlessItIsCompressed) {
  const SplitList splits = make_splits(copies_of(file_of(90'000'000)), 3, {});
  ASSERT_EQ(splits.size(), 3);
  EXPECT_NEAR(static_cast<double>(splits[2].at(0).start), 60e6, 1e4);
  EXPECT_EQ(make_splits(copies_of(file_of(90'000'000, Compression::gzip)), 3, {}).size(), 1);
}

TEST(Splits, ASizeThatMakesTooManyIsRefused) {
  EXPECT_THROW(make_splits(copies_of(file_of(300'000'000)), 2, 128), UsageError);
  EXPECT_THROW(split_as_hadoop(copies_of(file_of(300'000'000)), {}, 128), UsageError);
}

}  // namespace
}  // namespace mr::test
