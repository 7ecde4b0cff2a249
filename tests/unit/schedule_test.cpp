#include <gmock/gmock.h>

#include "schedule/scheduler.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)
using ::testing::HasSubstr;

InputFile file_of(std::uint64_t size, Compression compression = Compression::none) {
  return {"f", "f", compression, false, {size}};
}

/// Two map tasks that feed one reducer.
class SchedulerTest : public ::testing::Test {
 protected:
  static AttemptReport success(const TaskSpec& spec, std::int64_t counted = 0) {
    AttemptReport report{.id = spec.id, .shuffles = {{0, {{.bytes = 10}}}}};
    report.counters.add("group", "name", counted);
    return report;
  }
  static AttemptReport failure(const TaskSpec& spec, Failure::Kind kind) {
    AttemptReport report = success(spec, 1000);
    report.failure = {kind, "why"};
    return report;
  }

  static Plan two_stages(const std::string& input) {
    Plan plan{{}, {Shuffle{}}, {"out"}, {}};
    plan.add({"map", "", TextSource{{input}, {}}});
    plan.add({"", "", Chain{{0}, 0, {}, {}}});
    plan.add({"reduce", "", ShuffleSource{}, {0}});
    plan.add({"", "", Chain{{2}, {}, 0, {}}});
    return plan;
  }

  const TempDir dir;
  const Plan plan = two_stages(dir.write("in", std::string(200, 'x')));
  const Sources sources{plan};
  const Options options{.reducers = 1, .split_size = 100};
  const MemoryLimits limits{1 << 20, 2};
  Scheduler scheduler{plan, sources, options, limits};
  const TaskSpec first = scheduler.start().value();
  const TaskSpec second = scheduler.start().value();
};

TEST_F(SchedulerTest, AReducerStartsOnceAllItsInputIsCommitted) {
  EXPECT_TRUE(scheduler.finish(success(second)));
  EXPECT_FALSE(scheduler.start());
  EXPECT_TRUE(scheduler.finish(success(first)));

  const TaskSpec reducer = scheduler.start().value();
  EXPECT_EQ(std::get<KeyPartition>(std::get<ShuffleInput>(reducer.inputs.at(0)).part).runs, 2);
  EXPECT_FALSE(scheduler.over());
  EXPECT_TRUE(scheduler.finish(success(reducer)));
  EXPECT_TRUE(scheduler.over());
  EXPECT_EQ(scheduler.take_spent_shuffles(), std::vector<ShuffleId>{0});
}

TEST_F(SchedulerTest, FailedLateAndRepeatedReportsNeverCount) {
  EXPECT_FALSE(scheduler.finish(failure(first, Failure::Kind::transient)));
  const TaskSpec retry = scheduler.start().value();
  EXPECT_FALSE(scheduler.finish(success(first, 100)));
  EXPECT_TRUE(scheduler.finish(success(retry, 1)));
  EXPECT_FALSE(scheduler.finish(success(retry, 100)));
  EXPECT_TRUE(scheduler.finish(success(second, 2)));
  EXPECT_TRUE(scheduler.finish(success(scheduler.start().value(), 4)));

  EXPECT_EQ(scheduler.totals().get("group", "name"), 7);
  EXPECT_EQ(scheduler.totals().get(Builtin::TOTAL_LAUNCHED_MAPS), 3);
  EXPECT_EQ(scheduler.totals().get(Builtin::NUM_FAILED_MAPS), 1);
}

TEST_F(SchedulerTest, AFailedJobWaitsForItsRunningAttemptsAndCommitsNone) {
  EXPECT_FALSE(scheduler.finish(failure(second, Failure::Kind::error)));
  EXPECT_FALSE(scheduler.start());
  EXPECT_FALSE(scheduler.over());
  EXPECT_FALSE(scheduler.finish(success(first)));
  EXPECT_TRUE(scheduler.over());
  EXPECT_THAT(scheduler.failure().value().message, HasSubstr("why\n(stage 1: map; map task 1)"));
}

TEST(Splits, ManySmallFilesShareATask) {
  EXPECT_EQ(make_splits(std::vector(20'000, file_of(500)), 4, {}).size(), 4);
  EXPECT_EQ(make_splits(std::vector(20, file_of(500)), 4, {}).size(), 1);
}

TEST(Splits, ALargeFileIsCutEvenlyUnlessItIsCompressed) {
  const std::vector<Split> splits = make_splits({file_of(90'000'000)}, 3, {});
  ASSERT_EQ(splits.size(), 3);
  EXPECT_NEAR(static_cast<double>(splits[2].at(0).start), 60e6, 1e4);
  EXPECT_EQ(make_splits({file_of(90'000'000, Compression::gzip)}, 3, {}).size(), 1);
}

}  // namespace
}  // namespace mr::test
