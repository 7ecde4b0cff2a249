// Jobs at the limits. tests/bench/memory has their peaks.
#include <fmt/format.h>

#include <numeric>

#include "support/reading.hpp"

namespace mr::test {
namespace {

using Extremes = JobTest;

TEST_F(Extremes, MoreRunsThanTheRankIndexHoldsGiveTheSameParts) {
  Lines lines;
  std::string input;
  for (int number = 0; number < 30'000; ++number)
    input += lines.emplace_back(std::to_string(number * 7919 % 30'011)) + "\n";
  std::ranges::sort(lines);
  options.reducers = 3;
  options.memory = 1 << 20;
  const std::string summary = summary_of(
      input, [](Job& job) { job.read_lines(Input(job.input(0)).lines_per_task(1)).sort().write_text(job.output()); });
  EXPECT_THAT(summary, HasSubstr("of its 30003 attempts"));
  EXPECT_TRUE(read_output(out) == lines);
  EXPECT_THAT(read_file(out + "/part-r-00001"), ::testing::StartsWith(lines[10'000] + "\n"));
}

TEST_F(Extremes, TheLimitOnCountersIsOnTheJobsOwn) {
  const auto counting = [](std::size_t count) {
    return [count](Job& job) {
      job.from({count})
          .filter([](std::size_t end, Context& context) {
            for (std::size_t number = 0; number < end; ++number) ++context.counter("mine", std::to_string(number));
            return true;
          })
          .write_text(job.output());
    };
  };
  options.history = false;
  EXPECT_THAT(failure_of(counting(Counters::kLimit + 1)), HasSubstr("group \"mine\""));
  run(counting(Counters::kLimit));
  EXPECT_EQ(counters.groups().at("mine").size(), Counters::kLimit);
}

TEST_F(Extremes, ASplitSizeWithoutItsUnitIsNamed) {
  options.split_size = 2;
  EXPECT_THAT(failure_of(std::string(3'000'000, '\n'), copy_lines), HasSubstr("splits of 2 bytes"));
}

TEST_F(Extremes, ALongArrayInJsonReadsAsAShortOneDoes) {
  std::vector<int> numbers(100'000);
  std::iota(numbers.begin(), numbers.end(), -5);
  const auto line_with = [&](const std::string& last) {
    return fmt::format(R"({{"s":"[1,2]","a":[ {} ,{}],"id":7}})", fmt::join(numbers, ", "), last);
  };
  const auto sum = [](Job& job) {
    job.read_json<std::tuple<S, std::vector<std::optional<double>>>>(job.inputs(), {"s", "a"})
        .map([](S text, const std::vector<std::optional<double>>& values) {
          double total = 0;
          for (const std::optional<double>& value : values) total += value.value_or(0.25);
          return std::pair{text, total};
        })
        .write_text(job.output());
  };
  EXPECT_THAT(run(line_with("null,5e-1") + "\n" + line_with("1"), sum),
              ElementsAre("[1,2]\t4999450000.75", "[1,2]\t4999450001"));
  EXPECT_THAT(run(line_with("true"), json_of<I, I>({"id", "/a/6"})), ElementsAre("7|1"));
  EXPECT_THAT(failure_of(line_with("true"), sum), HasSubstr("the field \"a\" holds"));
  for (const char* last : {"", "01", "1 2", "1,,2"})
    EXPECT_THAT(failure_of(line_with(last), json_of<I>({"id"})), HasSubstr("not valid JSON")) << last;
}

TEST_F(Extremes, ALineOfJsonWhoseTreeDoesNotFitIsRefused) {
  options.memory = 32 << 20;
  const std::string line = fmt::format(R"({{"id":7,"a":[{}]}})", fmt::join(Lines(1'000'000, "[]"), ","));
  EXPECT_THAT(failure_of(line, json_of<I>({"id"})),
              AllOf(HasSubstr("in:1: this line of JSON takes"), HasSubstr("--memory")));
}

}  // namespace
}  // namespace mr::test
