#include <sys/resource.h>

#include <csignal>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using Failures = JobTest;

template <class T>
void sum_by_key(Job& job) {
  job.read_csv<std::pair<char, T>>(job.inputs()).reduce_by_key(std::plus{}).write_text(job.output());
}

TEST_F(Failures, AnExceptionInAMapperNamesTheLineAndTheStage) {
  const auto job = [](Job& plan) { plan.read_lines(plan.inputs()).map(parse<int>).sort().write_text(plan.output()); };
  EXPECT_EQ(failure_of("1\n2\nthree\n4\n", job),
            "in:3: \"three\" is not a whole number from -2147483648 to 2147483647.\n(stage 1: read_lines > map > sort; "
            "map task 0)");
}

TEST_F(Failures, AnExceptionInAFoldNamesTheLineOfItsValue) {
  const auto job = [](Job& plan) {
    plan.read_csv<std::pair<char, int>>(plan.inputs())
        .reduce_by_key([](int a, int b) { return b == 0 ? throw std::domain_error("zero") : a / b; })
        .write_text(plan.output());
  };
  EXPECT_THAT(failure_of("a,1\na,0\na,2\nb,3\n", job), HasSubstr("in:2: zero"));
}

TEST_F(Failures, AnExceptionInACombinerOrAReducerNamesTheKey) {
  const auto pass = [](char /*key*/, Group<char, int>& values) { return *values.begin(); };
  const auto fail = [](char key, Group<char, int>& /*values*/) { return key == 'b' ? throw 7 : 0; };
  const auto job = [](auto combiner, auto reducer) {
    return [=](Job& plan) {
      plan.read_csv<std::pair<char, int>>(plan.inputs())
          .group_by_key()
          .combine(combiner)
          .reduce(reducer)
          .write_text(plan.output());
    };
  };
  EXPECT_THAT(failure_of("a,1\nb,2\n", job(fail, pass)), HasSubstr("combiner, key \"b\": user code threw"));
  EXPECT_THAT(failure_of("a,1\nb,2\n", job(pass, fail)),
              AllOf(HasSubstr("key \"b\": user code threw"), HasSubstr("reduce task 0")));
}

TEST_F(Failures, AnExceptionInAFoldAfterAShuffleNamesItsKey) {
  const auto job = [](Job& plan) {
    plan.read_csv<std::pair<char, int>>(plan.inputs())
        .sort()
        .reduce_by_key([](int /*a*/, int /*b*/) -> int { throw std::domain_error("two"); })
        .write_text(plan.output());
  };
  EXPECT_THAT(failure_of("a,1\na,2\nb,3\n", job), HasSubstr("key \"a\": two"));
}

TEST_F(Failures, ATaskIsTriedFourTimes) {
  int attempts = 0;
  const auto busy = [&](std::string_view /*line*/) -> bool {
    throw TransientError("busy " + std::to_string(++attempts));
  };
  EXPECT_THAT(failure_of("a\n", [&](Job& job) { job.read_lines(in).filter(busy).write_text(out); }),
              AllOf(HasSubstr("in:1: busy 4"), HasSubstr("tried 4 times")));
}

TEST_F(Failures, OnlyTheTotalOfASumCanOverflow) {
  const std::string most = "a,9223372036854775807";
  const std::string least = "a,-9223372036854775807";
  for (const std::uint64_t split_size : {10U, 50U, 1000U}) {
    options.split_size = split_size;
    EXPECT_THAT(run(join_lines({most, most, most, least, least}), sum_by_key<std::int64_t>),
                ElementsAre("a\t9223372036854775807"));
    EXPECT_THAT(failure_of(join_lines({most, least, most, "a,1"}), sum_by_key<std::int64_t>),
                HasSubstr("key \"a\": the sum 9223372036854775808 overflows"));
    EXPECT_THAT(failure_of("a,200\na,56\n", sum_by_key<std::uint8_t>), HasSubstr("256 overflows an unsigned 8-bit"));
  }
}

TEST_F(Failures, ARecordMayBeAnEighthOfTheBudgetAndNoMore) {
  options.memory = 4 << 20;
  options.split_size = 1 << 20;
  Lines lines;
  for (const char letter : std::string_view("qwertyuiopasd")) {
    lines.emplace_back(512 << 10, letter);
    lines.insert(lines.end(), 1000, std::string(100, letter));
  }
  EXPECT_TRUE(run(join_lines(lines), sort_lines) == sorted(lines));
  EXPECT_EQ(run(count_words).size(), 2 * 13);
  lines[1001] += '!';
  EXPECT_THAT(failure_of(join_lines(lines), sort_lines),
              HasSubstr("in:1002: the record is longer than the limit of 524288 bytes"));

  const auto inflate = [](Job& job) {
    job.read_lines(job.inputs())
        .map([](std::string_view /*line*/) { return std::string(2 << 20, 'x'); })
        .sort()
        .write_text(job.output());
  };
  EXPECT_THAT(failure_of("a\n", inflate), HasSubstr("in:1: the record is longer"));
}

/// Makes writes past 100 kB fail, as on a full disk.
class FileSizeLimit {
 public:
  FileSizeLimit() {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lower{100'000, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lower);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  rlimit before_{};
  sighandler_t handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_F(Failures, AFailedWriteNamesTheOutputOrTheScratchDirectory) {
  dir.write("in", Random(1).text(3'000'000, "abcdefghijklmnopqrstuvwxyz\n"));
  const FileSizeLimit limit;
  EXPECT_THAT(failure_of(sort_lines), HasSubstr("out: cannot write: File too large"));
  options.memory = 1 << 20;
  EXPECT_THAT(failure_of(sort_lines), HasSubstr("(the --scratch directory): cannot write: File too large"));
}

TEST_F(Failures, AFailedWriteFailsTheJobEvenIfUserCodeCatchesIt) {
  dir.write("in", std::string(1000, '\n'));
  const auto careless = [](std::string_view /*line*/, auto& emit) {
    try {
      emit(std::string(1000, 'x'));
    } catch (const Error&) {
    }
  };
  const FileSizeLimit limit;
  EXPECT_THAT(failure_of([&](Job& job) { job.read_lines(in).flat_map<std::string>(careless).write_text(out); }),
              HasSubstr("out: cannot write"));
}

TEST_F(Failures, ASessionGoesOnAfterAFailedJob) {
  Session session(options);
  dir.write("in", "a,x\n");
  EXPECT_THROW(session.run(sum_by_key<int>), Error);
  dir.write("in", "a,1\n");
  session.run(sum_by_key<int>);
  EXPECT_THAT(read_output(out), ElementsAre("a\t1"));
}

}  // namespace
}  // namespace mr::test
