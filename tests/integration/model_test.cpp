// Jobs of random shapes against models of a few lines.
#include <fmt/ranges.h>

#include <numeric>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

struct Row {
  std::string_view key;
  std::int64_t number;
};
using Numbers = std::vector<std::int64_t>;

class Model : public JobTest {
 protected:
  static constexpr std::uint64_t kSeeds = 24;

  /// Writes `key,number` rows to a few files and picks the job's shape.
  void prepare(std::uint64_t seed) {
    Random random(seed);
    Lines keys(1 + random.pick({random.skewed(50'000), std::size_t{50'000}}));
    for (std::string& key : keys)
      key = random.pick({"", "", "a/long/path/in/common/"}) + random.text(1 + random.skewed(40), "abcd");
    rows.assign(random.pick({random.skewed(3000), std::size_t{60'000}}), {});
    Lines files(3);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = {keys[random.pick({random.skewed(keys.size()), random.below(keys.size())})],
                 static_cast<std::int64_t>(random.below(2000)) - 1000};
      files[i * files.size() / rows.size()] += fmt::format("{},{}\n", rows[i].first, rows[i].second);
    }
    for (std::size_t i = 0; i < files.size(); ++i) dir.write(fmt::format("in/{}", i), files[i]);
    shake(random, 3 * files[0].size());
  }

  /// The model of a job that makes `result` of each key's numbers, which it sees in input order.
  template <class Result>
  [[nodiscard]] Lines by_key(Result result) const {
    std::map<std::string, Numbers> groups;
    for (const auto& [key, number] : rows) groups[key].push_back(number);
    Lines lines;
    for (const auto& [key, numbers] : groups) lines.push_back(fmt::format("{}\t{}", key, result(numbers)));
    return lines;
  }

  void expect_model(const JobFunction& job, const std::function<std::string(const Numbers&)>& result) {
    std::int64_t spilled = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      prepare(seed);
      const Lines expected = by_key(result);
      ASSERT_TRUE(sorted(run(job)) == expected);
      const std::vector<Lines> parts = read_parts(out);
      ASSERT_EQ(parts.size(), options.reducers);
      for (const Lines& part : parts) ASSERT_TRUE(std::is_sorted(part.begin(), part.end()));
      ASSERT_EQ(counters.get(Builtin::MAP_OUTPUT_RECORDS), rows.size());
      ASSERT_EQ(counters.get(Builtin::REDUCE_INPUT_GROUPS), expected.size());
      spilled += counters.get(Builtin::SPILLED_RECORDS);
    }
    EXPECT_GT(spilled, 0);
  }

  std::vector<std::pair<std::string, std::int64_t>> rows;
};

auto read_pairs(Job& job) { return job.read_csv<std::pair<std::string_view, std::int64_t>>(job.inputs()); }
std::string sum(const Numbers& numbers) {
  return std::to_string(std::accumulate(numbers.begin(), numbers.end(), std::int64_t{0}));
}
std::string list(const Numbers& numbers) { return fmt::format("{}", fmt::join(numbers, ",")); }

TEST_F(Model, Sum) {
  expect_model([](Job& job) { read_pairs(job).reduce_by_key(std::plus{}).write_text(job.output()); }, sum);
}

TEST_F(Model, AReducerSeesValuesInInputOrder) {
  const auto collect = [](std::string_view /*key*/, auto& values) { return Numbers(values.begin(), values.end()); };
  expect_model([&](Job& job) { read_pairs(job).group_by_key().reduce(collect).write_text(job.output()); }, list);
}

TEST_F(Model, AnAggregateSeesValuesInInputOrder) {
  const auto add = [](Numbers& all, std::int64_t number) { all.push_back(number); };
  const auto merge = [](Numbers& all, const Numbers& later) { all.insert(all.end(), later.begin(), later.end()); };
  expect_model([&](Job& job) { read_pairs(job).aggregate(Numbers{}, add, merge).write_text(job.output()); }, list);
}

TEST_F(Model, ACombinerKeepsValuesInInputOrder) {
  const auto join = [](const std::string& /*key*/, Group<std::string, std::string>& values) {
    std::string all;
    for (const std::string& value : values) all += (all.empty() ? "" : ",") + value;
    return all;
  };
  const auto emit_joined = [&](const auto& key, auto& values, auto& emit) { emit(join(key, values)); };
  expect_model(
      [&](Job& job) {
        job.read_csv<std::pair<std::string, std::string>>(job.inputs())
            .group_by_key()
            .combine(emit_joined)
            .reduce(join)
            .write_text(job.output());
      },
      list);
}

TEST_F(Model, AFoldMayKeepAViewOfTheInputOrOfATemporary) {
  const auto job = [](Job& plan) {
    plan.read_csv<std::pair<std::string_view, std::string_view>>(plan.inputs())
        .flat_map<std::pair<std::string_view, std::string_view>>(
            [](std::string_view key, std::string_view text, auto& emit) {
              text.ends_with('1') ? emit(std::string(key), std::string(text)) : emit(key, text);
            })
        .reduce_by_key([](std::string_view /*earlier*/, std::string_view later) { return later; })
        .write_text(plan.output());
  };
  expect_model(job, [](const Numbers& numbers) { return std::to_string(numbers.back()); });
}

TEST_F(Model, SortIsStableAndCutsEqualParts) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    prepare(seed);
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    Lines expected;
    for (const auto& [key, number] : rows) expected.push_back(fmt::format("{}\t{}", key, number));
    ASSERT_TRUE(run([](Job& job) { job.read_csv<Row>(job.inputs()).sort_by(&Row::key).write_text(job.output()); }) ==
                expected);
    for (const Lines& part : read_parts(out)) ASSERT_LE(part.size() - rows.size() / *options.reducers, 1);
  }
}

TEST_F(Model, ThreeShufflesInARow) {
  const auto job = [](Job& plan) {
    read_pairs(plan)
        .reduce_by_key(std::plus{})
        .map([](std::string_view /*key*/, std::int64_t total) {
          return std::pair{total, 1};
        })
        .reduce_by_key(std::plus{})
        .sort()
        .write_text(plan.output());
  };
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    prepare(seed);
    std::map<std::string, std::int64_t> totals;
    for (const auto& [key, number] : rows) totals[key] += number;
    std::map<std::int64_t, int> histogram;
    for (const auto& [key, total] : totals) ++histogram[total];
    Lines expected;
    for (const auto& [total, count] : histogram) expected.push_back(fmt::format("{}\t{}", total, count));
    ASSERT_TRUE(run(job) == expected) << "seed " << seed;
  }
}

TEST_F(Model, WithReducersFixedThePartsAreTheSameHoweverWorkIsCut) {
  for (std::uint64_t seed = 0; rows.size() < 10'000; ++seed) prepare(seed);
  for (const JobFunction& job : {JobFunction(count_words), JobFunction(sort_lines)}) {
    std::set<std::vector<Lines>> outputs;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      Random random(seed);
      shake(random, 1'000'000);
      options.reducers = 5;
      run(job);
      outputs.insert(read_parts(out));
    }
    EXPECT_EQ(outputs.size(), 1);
  }
}

}  // namespace
}  // namespace mr::test
