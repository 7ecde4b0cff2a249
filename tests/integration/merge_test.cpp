// Map-side joins of earlier jobs' outputs.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

class MergeJoin : public JobTest {
 protected:
  /// Has a job write the `key,value` rows as sorted parts.
  void write_parts(const std::string& name, const Lines& rows, std::uint32_t reducers = 3) {
    dir.write("in", join_lines(rows));
    Session({.reducers = reducers, .quiet = true}).run([&](Job& job) {
      job.read_csv<std::pair<int, std::string>>(in).group_by_key().pairs().write_text(dir / name);
    });
  }

  [[nodiscard]] auto parts(const std::string& name) const { return sorted_parts<int, std::string_view>(dir / name); }

  template <class Source>
  [[nodiscard]] JobFunction merging(const Source& source) const {
    return [this, source](Job& job) { job.merge(source).write_text(out); };
  }
};

TEST_F(MergeJoin, InnerOuterAndOverridingOverSeveralSourcesAndNested) {
  write_parts("a", {"1,A1", "2,A2", "2,a2", "3,A3", "10,A10"});
  write_parts("b", {"1,B1", "2,B2", "2,b2", "4,B4"});
  write_parts("c", {"2,C2", "3,C3", "5,C5"});
  EXPECT_THAT(run(merging(inner(parts("a"), parts("b"), parts("c")))),
              ElementsAre("2\tA2\tB2\tC2", "2\tA2\tb2\tC2", "2\ta2\tB2\tC2", "2\ta2\tb2\tC2"));
  EXPECT_EQ(counters.get(Builtin::TOTAL_LAUNCHED_MAPS), 3);
  EXPECT_EQ(counters.get(Builtin::TOTAL_LAUNCHED_REDUCES), 0);
  EXPECT_THAT(sorted(run(merging(outer(parts("a"), parts("b"), parts("c"))))),
              ElementsAre("1\tA1\tB1\t", "10\tA10\t\t", "2\tA2\tB2\tC2", "2\tA2\tb2\tC2", "2\ta2\tB2\tC2",
                          "2\ta2\tb2\tC2", "3\tA3\t\tC3", "4\t\tB4\t", "5\t\t\tC5"));
  EXPECT_THAT(sorted(run(merging(overriding(parts("a"), parts("b"), parts("c"))))),
              ElementsAre("1\tB1", "10\tA10", "2\tC2", "3\tC3", "4\tB4", "5\tC5"));
  EXPECT_THAT(sorted(run(merging(inner(outer(parts("c"), parts("b")), overriding(parts("c"), parts("a")))))),
              ElementsAre("1\t\tB1\tA1", "2\tC2\tB2\tA2", "2\tC2\tB2\ta2", "2\tC2\tb2\tA2", "2\tC2\tb2\ta2",
                          "3\tC3\t\tA3", "5\tC5\t\tC5"));
}

TEST_F(MergeJoin, GivesTheRowsOfAShuffleJoin) {
  Random random(1);
  for (const char* name : {"a", "b"}) {
    Lines rows;
    for (int i = 0; i < 20'000; ++i)
      rows.push_back(fmt::format("{},{}{}", i % 100 == 0 ? 7 : random.below(30'000), name, i));
    write_parts(name, rows);
  }
  const Lines shuffled =
      sorted(run([this](Job& job) { job.merge(parts("a")).full_join(job.merge(parts("b"))).write_text(out); }));
  options.shape.tiny_buffers = true;
  EXPECT_TRUE(sorted(run(merging(outer(parts("a"), parts("b"))))) == shuffled);
  EXPECT_GT(counters.get(Builtin::SPILLED_RECORDS), 0);
}

TEST_F(MergeJoin, InputThatIsNotSortedOrPartitionedAlikeIsAnErrorThatNamesTheFile) {
  write_parts("one", {"1,a"}, 1);
  write_parts("two", {"1,a"}, 2);
  dir.write("unsorted/part-0", "1\ta\n10\tb\n9\tc\n");
  dir.write("short/part-0", "1\n");
  dir.write("parity/part-0", "0\ta\n2\ta\n4\ta\n6\ta\n8\ta\n");
  dir.write("parity/part-1", "1\ta\n3\ta\n5\ta\n7\ta\n");
  EXPECT_THAT(failure_of(merging(inner(parts("one"), parts("unsorted")))),
              HasSubstr("unsorted/part-0:3: this key is less than the one before it"));
  EXPECT_THAT(failure_of(merging(inner(parts("one"), parts("short")))),
              HasSubstr("short/part-0:1: the line has too few"));
  EXPECT_THAT(failure_of(merging(inner(parts("one"), parts("two")))), HasSubstr("two: this has 2 parts and one has 1"));
  EXPECT_THAT(failure_of(merging(inner(parts("two"), parts("parity")))),
              AllOf(HasSubstr("parity/part-"), HasSubstr("partitioned differently")));

  const auto by_hadoop = sorted_parts<int, std::string_view>(dir / "parity", hadoop_hash);
  EXPECT_THAT(failure_of(merging(inner(parts("two"), by_hadoop))), HasSubstr("different partitioners"));
  EXPECT_EQ(run(merging(inner(by_hadoop, by_hadoop))).size(), 9);
}

}  // namespace
}  // namespace mr::test
