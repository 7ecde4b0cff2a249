#include <fmt/format.h>

#include <latch>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

class Library : public JobTest {
 protected:
  /// The numbers below `count`, in `splits` files that each make one task.
  void write_numbers(int count, int splits) {
    options.split_size = 4096;
    for (int split = 0; split < splits; ++split) {
      std::string text;
      for (int n = split * count / splits; n < (split + 1) * count / splits; ++n) text += std::to_string(n) + "\n";
      dir.write(fmt::format("in/{}", split), text);
    }
  }

  template <class Sampler>
  Lines sample(Sampler sampler) {
    return run([&](Job& job) { job.read_lines(in).sample(sampler).write_text(out); });
  }
};

template <class V>
auto pairs(Job& job) {
  return job.read_csv<std::pair<char, V>>(job.inputs()).group_by_key();
}

TEST_F(Library, StatisticsByKey) {
  options.split_size = 7;
  dir.write("in", "a,3\nb,-1\na,10\na,2\n");
  EXPECT_THAT(run([](Job& job) { pairs<int>(job).sum().write_text(job.output()); }), ElementsAre("a\t15", "b\t-1"));
  EXPECT_THAT(run([](Job& job) { pairs<double>(job).min().write_text(job.output()); }), ElementsAre("a\t2", "b\t-1"));
  EXPECT_THAT(run([](Job& job) { pairs<std::string_view>(job).max().write_text(job.output()); }),
              ElementsAre("a\t3", "b\t-1"));
  EXPECT_THAT(run([](Job& job) { pairs<int>(job).count().map(inverse).write_text(job.output()); }),
              ElementsAre("3\ta", "1\tb"));
  EXPECT_THAT(run([](Job& job) { pairs<float>(job).mean().write_text(job.output()); }), ElementsAre("a\t5", "b\t-1"));
}

TEST_F(Library, TheMeanOfIntegersCannotOverflow) {
  const Lines rows{"a,9000000000000000000", "a,9000000000000000000", "a,-9000000000000000000",
                   "a,-8999999999999999998"};
  EXPECT_THAT(run(join_lines(rows), [](Job& job) { pairs<std::int64_t>(job).mean().write_text(job.output()); }),
              ElementsAre("a\t0.5"));
}

TEST_F(Library, DistinctAndPartialSort) {
  options.reducers = 1;
  dir.write("in", "bb\na\nbb\n\nc\na\n");
  EXPECT_THAT(run([](Job& job) { job.read_lines(job.inputs()).distinct().write_text(job.output()); }),
              ElementsAre("", "a", "bb", "c"));
  EXPECT_THAT(
      run([](Job& job) {
        job.read_lines(job.inputs()).partial_sort_by(descending(&std::string_view::size)).write_text(job.output());
      }),
      ElementsAre("bb", "bb", "a", "c", "a", ""));
}

TEST_F(Library, TopKeepsTheBestOfEachKeyInOrder) {
  struct Entry {
    char key;
    int score;
    std::string_view name;
  };
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const std::size_t count = random.pick({0U, 1U, 10U, 64U, 65U, 500U});
    std::string input;
    std::multimap<std::pair<char, Descending<int>>, std::string> ranked;
    for (int i = 0; i < 3000; ++i) {
      const char key = static_cast<char>('a' + random.skewed(20));
      const int score = static_cast<int>(random.below(100));
      input += fmt::format("{},{},n{}\n", key, score, i);
      ranked.emplace(std::pair{key, Descending{score}}, fmt::format("{}\tn{}", key, i));
    }
    Lines expected;
    std::map<char, std::size_t> taken;
    for (const auto& [rank, line] : ranked) {
      if (taken[rank.first]++ < count) expected.push_back(line);
    }
    shake(random, input.size());
    options.reducers = 1;
    ASSERT_EQ(run(input,
                  [&](Job& job) {
                    job.read_csv<Entry>(in)
                        .key_by(&Entry::key)
                        .group_by_key()
                        .top(count, fields(&Entry::score, &Entry::key))
                        .map([](char key, const Entry& entry) {
                          return std::pair{key, entry.name};
                        })
                        .write_text(out);
                  }),
              expected)
        << "seed " << seed;
  }
}

Lines matches(const RegexMatches& regex, std::string_view line) {
  Lines found;
  const auto emit = [&](std::string_view text, int /*one*/) { found.emplace_back(text); };
  regex(line, emit);
  return found;
}

TEST(RegexMatches, FindsWhatJavaFinds) {
  EXPECT_THAT(matches(RegexMatches("a+"), "baaba"), ElementsAre("aa", "a"));
  EXPECT_THAT(matches(RegexMatches("a*"), "éa"), ElementsAre("", "a", ""));
  EXPECT_THAT(matches(RegexMatches("^a"), "aa"), ElementsAre("a"));
  EXPECT_THAT(matches(RegexMatches("(a)|b", 1), "ba"), ElementsAre("a"));
  EXPECT_THROW(RegexMatches("(a)", 2), UsageError);
}

TEST(FieldSelection, FollowsHadoopsSpec) {
  using Selected = FieldSelection::KeyAndValue;
  FieldSelection select("4,3,0-1:9,6,5-", "--");
  EXPECT_EQ(select("a--b--c--d--e--f--g--"), Selected("e--d--a--b", "--g--f--g"));
  EXPECT_EQ(select("a--b", "c--d"), Selected("--d--a--b", "--"));
  EXPECT_EQ(FieldSelection(":1-")("a\tb\tc"), Selected("b\tc", ""));
  for (const char* spec : {"1-:2", "x", "3-1", "1:2:3"}) EXPECT_THROW(FieldSelection{spec}, UsageError) << spec;
}

TEST_F(Library, ConcurrentCallsOverlapAndKeepTheirOrderPlaceAndCounters) {
  options.threads = 1;
  Lines numbers;
  for (int i = 0; i < 5000; ++i) numbers.push_back(fmt::format("{:05}", i));
  std::latch all_waiting(4);
  const Lines lines = run(join_lines(numbers), [&](Job& job) {
    job.read_lines(in)
        .map_concurrently(
            [&](std::string_view line, Context& context) {
              if (line < "00004") all_waiting.arrive_and_wait();
              context.counter("calls", "offsets") += static_cast<std::int64_t>(context.offset());
              return line;
            },
            4)
        .filter(
            [](std::string_view line, Context& context) { return context.offset() == 6 * parse<std::uint64_t>(line); })
        .write_text(out);
  });
  EXPECT_TRUE(lines == numbers);
  EXPECT_EQ(counters.get("calls", "offsets"), 6 * 4999 * 5000 / 2);
}

TEST_F(Library, AnExceptionInAConcurrentCallNamesItsRow) {
  const auto job = [](Job& plan) {
    plan.read_lines(plan.inputs()).map_concurrently(parse<int>).write_text(plan.output());
  };
  EXPECT_THAT(failure_of("1\n2\nx\n" + join_lines(Lines(500, "3")), job), HasSubstr("in at byte 4: \"x\" is not"));
}

TEST_F(Library, TheSplitSamplerTakesTheStartOfSplitsAndReadsNoOthers) {
  write_numbers(400, 4);
  EXPECT_THAT(sample(SplitSampler{.samples = 5, .max_splits = 2}), ElementsAre("0", "1", "2", "200", "201"));
  EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 200);
}

TEST_F(Library, TheIntervalSamplerKeepsAnEvenShare) {
  write_numbers(20, 2);
  EXPECT_THAT(sample(IntervalSampler{.frequency = 0.25}), ElementsAre("0", "4", "8", "10", "14", "18"));
}

TEST_F(Library, TheRandomSamplerIsUniformAndRepeatable) {
  write_numbers(2000, 4);
  EXPECT_NEAR(static_cast<double>(sample(RandomSampler{.frequency = 0.1, .samples = 2000}).size()), 200, 50);
  const Lines chosen = sample(RandomSampler{.frequency = 0.9, .samples = 200});
  ASSERT_EQ(chosen.size(), 200);
  const auto late =
      std::count_if(chosen.begin(), chosen.end(), [](const std::string& n) { return std::stoi(n) % 500 >= 250; });
  EXPECT_NEAR(static_cast<double>(late), 100, 25);
  EXPECT_EQ(sample(RandomSampler{.frequency = 0.9, .samples = 200}), chosen);
  EXPECT_NE(sample(RandomSampler{.frequency = 0.9, .samples = 200, .seed = 1}), chosen);
}

}  // namespace
}  // namespace mr::test
