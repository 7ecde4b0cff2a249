#include <sstream>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using CounterTest = JobTest;

enum class Seen { LINES, FAR_OUT = 1000 };

TEST_F(CounterTest, BuiltinOnesAgreeWithHadoop) {
  const std::string fixture = MR_SOURCE_DIR "/tests/fixtures/wordcount/";
  options.paths = {fixture + "input", out};
  options.reducers = 2;
  options.split_size = 1000;
  EXPECT_EQ(sorted(run(count_words)), sorted(read_output(fixture + "output")));

  // These depend on how records are encoded and on whether they touch a disk.
  const std::set<std::string> own{"MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES", "REDUCE_SHUFFLE_BYTES",
                                  "SPILLED_RECORDS"};
  constexpr int kChecksumFileBytes = 24;
  std::istringstream hadoop(read_file(fixture + "counters.tsv"));
  int compared = 0;
  for (std::string group, name, value; hadoop >> group >> name >> value;) {
    if (own.contains(name)) continue;
    EXPECT_EQ(counters.get(group, name), std::stoi(value) - (name == "BYTES_WRITTEN" ? kChecksumFileBytes : 0)) << name;
    ++compared;
  }
  EXPECT_EQ(compared, 12);
}

TEST_F(CounterTest, OnlyCommittedAttemptsCount) {
  options.split_size = 2;
  options.reducers = 2;
  const auto flaky = [](Context& context) {
    ++context.counter(Seen::LINES);
    if (context.attempt() < 2) throw TransientError("not yet");
    return 1;
  };
  const Lines lines = run("a\nb\na\nc\nd\n", [&](Job& job) {
    job.read_lines(job.input(0))
        .map([&](std::string_view line, Context& context) {
          return std::pair{line, flaky(context)};
        })
        .reduce_by_key(std::plus{})
        .filter([&](const auto& /*row*/, Context& context) { return flaky(context) == 1; })
        .write_text(job.output());
  });
  EXPECT_THAT(sorted(lines), ElementsAre("a\t2", "b\t1", "c\t1", "d\t1"));
  EXPECT_EQ(counters.get("Seen", "LINES"), 5 + 4);
  EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 5);
  EXPECT_GT(counters.get(Builtin::NUM_FAILED_MAPS), 0);
  EXPECT_GT(counters.get(Builtin::NUM_FAILED_REDUCES), 0);
}

TEST_F(CounterTest, AFailedAttemptsRunsAreDiscarded) {
  options.memory = 1 << 20;
  options.split_size = 1 << 30;
  Lines numbers;
  for (int i = 0; i < 100'000; ++i) numbers.push_back(std::to_string(i));
  const Lines lines = run(join_lines(numbers), [](Job& job) {
    job.read_lines(job.input(0))
        .filter([](std::string_view line, Context& context) {
          if (line == "99999" && context.attempt() == 0) throw TransientError("at the very end");
          return true;
        })
        .key_by([](std::string_view line) { return line.size(); })
        .group_by_key()
        .reduce([](std::size_t /*size*/, auto& values) { return std::distance(values.begin(), values.end()); })
        .write_text(job.output());
  });
  EXPECT_THAT(sorted(lines), ElementsAre("1\t10", "2\t90", "3\t900", "4\t9000", "5\t90000"));
}

TEST_F(CounterTest, AJobMayHaveVeryManyAndShowsAFew) {
  options.quiet = false;
  ::testing::internal::CaptureStderr();
  run("a\n", [](Job& job) {
    job.display_name(Seen::LINES, "Lines seen");
    job.display_name("Seen", "", "What was \x1B[31mseen");
    job.read_lines(job.input(0))
        .filter([](std::string_view /*line*/, Context& context) {
          for (int i = 0; i < 150'000; ++i) context.counter("many", std::to_string(i)) += i;
          context.counter(Seen::LINES) -= 2;
          return ++context.counter(Seen::FAR_OUT) == 1;
        })
        .write_text(job.output());
  });
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("Lines seen"), HasSubstr("What was \\x1b[31mseen"), HasSubstr("and 149994 more")));
  EXPECT_EQ(counters.groups().at("many").size(), 150'000);
  EXPECT_EQ(counters.get("many", "149999"), 149'999);
  EXPECT_EQ(counters.get(Seen::LINES), -2);
  EXPECT_EQ(counters.get("Seen", "1000"), 1);
}

TEST(CountersJson, HoldsAnyName) {
  Counters counters;
  counters.add("a\"b", "caf\xC3\xA9\n", -1);
  counters.add("a\"b", "\xE9", 2);
  EXPECT_EQ(counters.to_json(), R"({"a\"b":{"café\n":-1,"\"\\xe9\"":2}})");
}

}  // namespace
}  // namespace mr::test
