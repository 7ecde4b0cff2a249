// The test kit itself.
#include <mr/testing.hpp>

namespace mr::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

template <class Matcher>
std::string complaint(const Outcome& outcome, const Matcher& matcher) {
  ::testing::StringMatchResultListener listener;
  return matcher.MatchAndExplain(outcome, &listener) ? "matches" : listener.str();
}

TEST(TestKit, RunsOneFunctionAlone) {
  const auto scale = [](int n, Context& context) {
    ++context.counter("rows", "seen");
    return n * context.config().get("by", 1) + parse<int>(lines_of(read_file(context.side_file("plus"))).at(0));
  };
  const Outcome outcome =
      run_map(scale, std::vector{1, 2}, {.settings = {{"by", "10"}}, .side_files = {{"plus", {"5"}}}});
  EXPECT_THAT(outcome, AllOf(HasRows({"25", "15"}), HasCounter("rows", "seen", 2)));
  EXPECT_THAT(run_flat_map(TokenCounter{}, Lines{"a b"}), HasRows({"a\t1", "b\t1"}));
  EXPECT_THAT(run_reduce([](char /*key*/, auto& values) { return *values.begin(); },
                         std::vector<std::pair<char, int>>{{'a', 2}, {'a', 1}}),
              HasRows({"a\t2"}));
}

TEST(TestKit, AMismatchShowsWhatDiffers) {
  const Outcome outcome{{"a\t1", "b", "b"}, {}, {}};
  EXPECT_EQ(complaint(outcome, HasRows({"b", "c"})),
            "\n1 missing:\n  - \"c\"\n2 unexpected:\n  + \"a\\t1\"\n  + \"b\"");
  EXPECT_THAT(complaint(outcome, HasCounter(Builtin::BYTES_READ, 1)), HasSubstr("BYTES_READ is 0"));
}

/// Counts each key's rows, with a combiner that is right unless it runs on its own output or not at all.
JobFunction counting(bool combiner_counts_records) {
  return [=](Job& job) {
    const auto total = [](bool records) {
      return [records](std::string_view /*word*/, auto& counts) {
        std::int64_t sum = 0;
        for (const std::int64_t count : counts) sum += records ? 1 : count;
        return sum;
      };
    };
    job.read_lines(job.input(0))
        .flat_map(TokenCounter{})
        .group_by_key()
        .combine(total(combiner_counts_records))
        .reduce(total(false))
        .write_text(job.output());
  };
}

TEST(TestKit, TheShapeCheckFindsAFaultyCombinerAndNamesItsSeed) {
  const Given given{{{"a b a", "a", "b c"}}};
  EXPECT_TRUE(same_in_every_shape(counting(false), given));
  const ::testing::AssertionResult result = same_in_every_shape(counting(true), given);
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), AllOf(HasSubstr("seed 2 ("), HasSubstr("combiner runs: 2"), HasSubstr("- \"a\\t3\"")));
}

TEST(TestKit, TheShapeCheckFindsStateThatOutlivesAnAttempt) {
  const auto numbered = [](Job& job) {
    job.from({0}).map([next = std::make_shared<int>(0)](int /*row*/) { return ++*next; }).write_text(job.output());
  };
  EXPECT_THAT(same_in_every_shape(numbered).message(), HasSubstr("failed attempts"));
}

TEST(TestKit, RowsInFoldersCountAndRejectsDoNot) {
  const auto by_parity = [](Job& job) {
    job.read_lines(job.input(0)).map(parse<int>).write(job.output(), TextFormat{}, [](int n) { return n % 2; });
  };
  Options options;
  options.max_bad_records = 1;
  EXPECT_THAT(run(by_parity, {{{"1", "2", "x", "3"}}}, options).parts,
              ::testing::ElementsAre(Lines{"2"}, Lines{"1", "3"}));
}

#if defined(__SANITIZE_ADDRESS__)
TEST(TestKitDeathTest, AKeptStringViewIsCaught) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto in_a_mapper = [last = std::string_view()](std::string_view line) mutable {
    return std::exchange(last, line) == line;
  };
  const auto in_a_reducer = [](int /*key*/, auto& values) {
    const std::vector<std::string_view> kept(values.begin(), values.end());
    return std::string(kept[0]);
  };
  EXPECT_DEATH(
      run([&](Job& job) { job.read_lines(job.input(0)).map(in_a_mapper).write_text(job.output()); }, {{{"ab", "cd"}}}),
      "use-after-free");
  EXPECT_DEATH(run_reduce(in_a_reducer, std::vector<std::pair<int, std::string_view>>{{1, "a"}, {1, "b"}}),
               "use-after-free");
}
#endif

}  // namespace
}  // namespace mr::testing
