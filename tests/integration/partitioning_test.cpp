#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <atomic>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using Parts = std::vector<Lines>;

class Partitioning : public JobTest {
 protected:
  Parts parts_of(std::string_view input, const JobFunction& job) {
    run(input, job);
    return read_parts(out);
  }
};

auto pairs(Job& job) { return job.read_csv<std::pair<std::string_view, int>>(job.inputs()).group_by_key(); }

std::vector<Lines> fixture(const std::string& name) {
  std::vector<Lines> rows;
  for (const std::string& line : lines_of(read_file(MR_SOURCE_DIR "/tests/fixtures/partition/" + name))) {
    boost::split(rows.emplace_back(), line, [](char c) { return c == '\t'; });
  }
  return rows;
}

template <class K>
void expect_hadoops_partitions(const std::string& name) {
  const std::vector<Lines> rows = fixture(name);
  ASSERT_GT(rows.size(), 10);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    for (std::size_t column = 0; column + 1 < rows[0].size(); ++column) {
      EXPECT_EQ(hadoop_hash(parse<K>(rows[row].back()), parse<std::uint32_t>(rows[0][column])),
                parse<std::uint32_t>(rows[row][column]))
          << rows[row].back();
    }
  }
}

TEST_F(Partitioning, HadoopHashGivesHadoopsPartitions) {
  expect_hadoops_partitions<std::string>("hash-text.tsv");
  expect_hadoops_partitions<std::int32_t>("hash-int.tsv");
  expect_hadoops_partitions<std::int64_t>("hash-long.tsv");

  const std::string wordcount = MR_SOURCE_DIR "/tests/fixtures/wordcount/";
  run([&](Job& job) {
    job.read_lines(wordcount + "input")
        .flat_map(TokenCounter{})
        .group_by_key()
        .partition_by(hadoop_hash)
        .partitions(2)
        .sum()
        .write_text(out);
  });
  EXPECT_EQ(read_parts(out), read_parts(wordcount + "output"));
}

TEST_F(Partitioning, TheDefaultHashNeverChanges) {
  // XXH3 of "" is 2d06800538d394c2, and of "a" e6c632b61e964e1f.
  options.reducers = 100;
  const Parts parts = parts_of(",1\na,2\n", [](Job& job) { pairs(job).values().write_text(job.output()); });
  EXPECT_THAT(parts[0x38d394c2ULL * 100 >> 32], ElementsAre("1"));
  EXPECT_THAT(parts[0x1e964e1fULL * 100 >> 32], ElementsAre("2"));
}

TEST_F(Partitioning, FirstFieldsKeepRelatedKeysTogetherAsSeparateGroups) {
  options.reducers = 50;
  const auto job = [](Job& plan) {
    plan.read_csv<std::pair<std::string_view, int>>(plan.inputs())
        .key_by(std::identity{})
        .group_by_key()
        .partition_by(first_fields<1>)
        .count()
        .write_text(plan.output());
  };
  Parts parts = parts_of("a,2\nb,1\na,1\na,2\nb,3\n", job);
  std::erase(parts, Lines{});
  EXPECT_THAT(parts, ::testing::UnorderedElementsAre(Lines{"a\t1\t1", "a\t2\t2"}, Lines{"b\t1\t1", "b\t3\t1"}));
}

TEST_F(Partitioning, ValuesAreCombinedOnlyWithinTheirPartition) {
  const auto by_parity = [](std::string_view /*key*/, int value, std::uint32_t count) {
    return static_cast<std::uint32_t>(value) % count;
  };
  const auto sum = [](std::string_view /*key*/, auto& values) {
    int total = 0;
    for (const int value : values) total += value;
    return total;
  };
  const std::string key(30, 'k');
  const std::string input = fmt::format("a,1\na,2\na,3\na,4\n{0},5\n{0},7\n", key);
  const Parts expected{{"a\t6"}, {"a\t4", key + "\t12"}};
  options.reducers = 7;
  EXPECT_EQ(parts_of(input, [&](Job& job) { pairs(job).partitions(2).partition_by(by_parity).sum().write_text(out); }),
            expected);
  EXPECT_EQ(counters.get(Builtin::COMBINE_OUTPUT_RECORDS), 3);
  EXPECT_EQ(parts_of(input,
                     [&](Job& job) {
                       pairs(job).partitions(2).partition_by(by_parity).combine(sum).reduce(sum).write_text(out);
                     }),
            expected);
  EXPECT_EQ(counters.get(Builtin::COMBINE_OUTPUT_RECORDS), 3);
}

TEST_F(Partitioning, ACombinerSeesOnlyEqualKeysWhateverTheGrouping) {
  const auto count = [](std::string_view /*key*/, auto& values) {
    return static_cast<int>(std::distance(values.begin(), values.end()));
  };
  const auto job = [&](Job& plan) {
    pairs(plan)
        .group_by_bytes([](std::string_view a, std::string_view b) { return a[0] == b[0]; })
        .combine(count)
        .pairs()
        .write_text(out);
  };
  EXPECT_THAT(run("ax,0\nay,0\nax,0\n", job), ElementsAre("ax\t2", "ay\t1"));
  EXPECT_EQ(counters.get(Builtin::REDUCE_INPUT_GROUPS), 1);
}

TEST_F(Partitioning, APartitionOutOfRangeNamesItsLine) {
  const auto job = [](Job& plan) {
    pairs(plan)
        .partitions(3)
        .partition_by([](auto /*key*/, int value, auto /*count*/) { return value; })
        .sum()
        .write_text(plan.output());
  };
  EXPECT_THAT(failure_of("a,2\nb,3\n", job),
              HasSubstr("in:2: the partitioner returned 3, and the partitions go from 0 to 2"));
  EXPECT_THAT(failure_of("a,-1\n", job), HasSubstr("in:1: the partitioner returned -1"));
}

TEST_F(Partitioning, ContradictionsAreRefused) {
  const auto refusal = [this](auto steer) {
    return failure_of("a,1\n", [&](Job& job) {
      steer(job.read_csv<std::pair<std::string_view, int>>(in).key_by(std::identity{}).group_by_key())
          .values()
          .write_text(out);
    });
  };
  EXPECT_THAT(
      refusal([](auto keys) { return std::move(keys).group_by(first_fields<1>).partition_by(first_fields<2>); }),
      HasSubstr("would split groups"));
  EXPECT_THAT(refusal([](auto keys) { return std::move(keys).group_by(std::less{}); }),
              HasSubstr("for equality, not for order"));
  EXPECT_THAT(refusal([](auto keys) {
                return std::move(keys).total_order({{"b", 0}, {"a", 0}});
              }),
              HasSubstr("split point 2 does not come after"));
  EXPECT_THAT(refusal([](auto keys) {
                return std::move(keys).total_order({{"a", 0}, {"b", 0}}).partitions(2);
              }),
              HasSubstr("make 3 partitions, not 2"));
  EXPECT_THAT(refusal([](auto keys) { return std::move(keys).partitions(0); }), HasSubstr("not 0"));
}

auto lines_in_order(Job& job, const SplitPoints<std::string_view>& points) {
  return job.read_lines(job.inputs()).key_by(std::identity{}).group_by_key().total_order(points).values();
}

TEST_F(Partitioning, SplitPointsCutWhereHadoopsDo) {
  const std::vector<Lines> cuts = fixture("split-points.txt");
  std::vector<std::string_view> points;
  points.reserve(cuts.size());
  for (const Lines& cut : cuts) points.emplace_back(cut[0]);
  Parts expected(points.size() + 1);
  Lines keys;
  for (const Lines& row : fixture("total-text.tsv")) {
    if (row[0] != "partition") expected.at(parse<std::size_t>(row[0])).push_back(keys.emplace_back(row[1]));
  }
  for (Lines& part : expected) part = sorted(part);
  EXPECT_EQ(parts_of(join_lines(keys), [&](Job& job) { lines_in_order(job, SplitPoints(points)).write_text(out); }),
            expected);
}

TEST_F(Partitioning, SplitPointsAreSavedAndGivenBack) {
  // One key has half of the rows, and the parts after it share the rest.
  Lines keys(600, "0");
  for (int i = 100; i < 700; ++i) keys.push_back(std::to_string(i));
  options.split_size = 1000;
  std::atomic<int> mapped = 0;
  run(join_lines(keys), [&](Job& job) {
    const auto lines = job.read_lines(in).filter([&](std::string_view /*line*/) { return ++mapped > 0; });
    lines.sort().write_text(out);
    lines.write_split_points(dir / "points", 4);
  });
  EXPECT_EQ(mapped, 1200);
  const auto points = SplitPoints<std::string_view>::load(dir / "points");
  EXPECT_THAT(points.keys(), ElementsAre("100", "300", "500"));
  EXPECT_EQ(run([&](Job& job) { lines_in_order(job, points).write_text(out); }), keys);
  EXPECT_EQ(read_parts(out).at(3).size(), 200);

  run("1\n2\n3\n4\n", [&](Job& job) { job.read_lines(in).map(parse<int>).write_split_points(out, 2, std::greater{}); });
  EXPECT_THAT(SplitPoints<int>::load(out).keys(), ElementsAre(2));
}

TEST_F(Partitioning, StoredSplitPointsOpenUnlessTheyAreDamagedOrOfAnotherType) {
  const std::string version_1 = read_file(MR_SOURCE_DIR "/tests/fixtures/split-points-1.json");
  using Key = std::pair<std::string, Descending<int>>;
  EXPECT_THAT(SplitPoints<Key>::load(dir.write("p", version_1)).keys(), ElementsAre(Key{"b", {7}}));
  EXPECT_THAT([&] { SplitPoints<int>::load(dir / "p"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("of type (text,desc i32), not i32")));
  for (const std::string& damaged :
       {version_1.substr(0, 40), std::string(version_1).replace(version_1.find("6200"), 4, "6300")}) {
    EXPECT_THAT([&] { SplitPoints<Key>::load(dir.write("p", damaged)); },
                ::testing::ThrowsMessage<Error>(HasSubstr("damaged")));
  }
}

}  // namespace
}  // namespace mr::test
