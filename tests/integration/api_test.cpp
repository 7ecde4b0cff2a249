#include <atomic>
#include <numeric>
#include <thread>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

using Api = JobTest;

TEST_F(Api, NarrowStepsKeepInputOrderAndNeedNoShuffle) {
  const Lines lines = run("1 2\nx\n3 4\n", [](Job& job) {
    job.read_lines(job.input(0))
        .filter([](std::string_view line) { return line != "x"; })
        .flat_map(words)
        .map(parse<int>)
        .flat_map([](int n) { return n == 2 ? std::nullopt : std::optional(n); })
        .flat_map<std::pair<int, std::string>>(
            [](int n, const Emit<std::pair<int, std::string>>& emit) { emit(n, std::string(2, 'a')); })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre("1\taa", "3\taa", "4\taa"));
  EXPECT_THAT(names_in(out), ElementsAre("_SUCCESS", "part-m-00000"));
}

TEST_F(Api, EveryKindOfFieldPrints) {
  enum class Size { large = 3 };
  struct Inner {
    char letter;
    bool flag;
  };
  const Lines lines = run("x\n", [](Job& job) {
    job.read_lines(job.input(0))
        .map([](std::string_view line) {
          return std::tuple{line,
                            Inner{'c', true},
                            -0.25,
                            std::optional<int>(),
                            Size::large,
                            std::vector{1, 2},
                            std::map<std::string, int>{{"a", 1}, {"b", 2}}};
        })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre("x\tc\ttrue\t-0.25\t\t3\t1,2\ta:1,b:2"));
}

struct Reading {
  std::string station;
  double value;
};

TEST_F(Api, AggregateFinishesItsAccumulator) {
  struct Mean {
    double sum;
    int count;
  };
  options.split_size = 4;
  const Lines lines = run("b,1\na,2\nb,4\n", [](Job& job) {
    job.read_csv<Reading>(job.input(0))
        .key_by(&Reading::station)
        .aggregate(
            Mean{},
            [](Mean mean, const Reading& reading) {
              return Mean{mean.sum + reading.value, mean.count + 1};
            },
            [](Mean a, Mean b) {
              return Mean{a.sum + b.sum, a.count + b.count};
            },
            [](Mean mean) { return mean.sum / mean.count; })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre("a\t2", "b\t2.5"));
}

TEST_F(Api, AnAccumulatorMayBeLarge) {
  struct Histogram {
    std::array<std::int32_t, 20'000> bins;
  };
  options.memory = 2 << 20;
  Lines rows;
  for (int i = 0; i < 600; ++i) rows.push_back(std::to_string(i % 3) + "," + std::to_string(i % 2));
  const Lines lines = run(join_lines(rows), [](Job& job) {
    job.read_csv<std::pair<int, std::size_t>>(job.input(0))
        .aggregate(
            Histogram{}, [](Histogram& histogram, std::size_t bin) { ++histogram.bins.at(bin); },
            [](Histogram& a, const Histogram& b) { a.bins[1] += b.bins[1]; },
            [](const Histogram& total) { return total.bins[1]; })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre("0\t100", "1\t100", "2\t100"));
}

TEST_F(Api, SortKeepsTheSignOfZero) {
  const auto job = [](Job& plan) {
    plan.read_lines(plan.input(0)).map(parse<double>).sort().write_text(plan.output());
  };
  EXPECT_THAT(run("0\nnan\n-0\n-1\ninf\n", job), ElementsAre("-1", "0", "-0", "inf", "nan"));
}

TEST_F(Api, AReducerMayStopEarlyButNotStartOver) {
  const auto job = [](bool twice) {
    return [twice](Job& plan) {
      plan.read_csv<std::pair<int, int>>(plan.input(0))
          .group_by_key()
          .reduce<int>([twice](int /*key*/, auto& values, auto& emit) {
            if (twice) emit(std::accumulate(values.begin(), values.end(), 0));
            emit(*values.begin());
          })
          .write_text(plan.output());
    };
  };
  EXPECT_THAT(run("2,7\n1,5\n1,6\n2,8\n", job(false)), ElementsAre("5", "7"));
  EXPECT_THAT(failure_of("1,5\n", job(true)), HasSubstr("key \"1\": a group's values are streamed"));
}

/// Counts lines in memory and emits the count at the end.
struct LineCounter {
  int count = -1;

  void setup(Context& context) { count = context.config().get("start", 0); }
  void operator()(std::string_view /*line*/, const Emit<int>& /*emit*/) { ++count; }
  void cleanup(const Emit<int>& emit) const { emit(count); }
};

TEST_F(Api, EachAttemptSetsUpAndCleansUpItsOwnCopy) {
  dir.write("in/a", "1\n2\n");
  dir.write("in/b", "3\n");
  options.split_size = 100;
  options.settings = {{"start", "10"}};
  EXPECT_THAT(run([](Job& job) { job.read_lines(job.input(0)).flat_map<int>(LineCounter{}).write_text(job.output()); }),
              ElementsAre("12", "11"));
}

TEST_F(Api, TheContextKnowsTheFileAndOffset) {
  const Lines lines = run("ab\r\ncd\n", [](Job& job) {
    job.read_lines(job.input(0))
        .map([](std::string_view /*line*/, Context& context) {
          return std::pair{context.file(), context.offset()};
        })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre(in + "\t0", in + "\t4"));
}

TEST_F(Api, ADatasetThatIsUsedTwiceIsComputedOnce) {
  std::atomic<int> calls = 0;
  const Lines lines = run("b\na\n", [&](Job& job) {
    const auto doubled = job.read_lines(job.input(0)).map([&](std::string_view line) {
      ++calls;
      return std::string(2, line[0]);
    });
    doubled.sort().write_text(job.output());
    doubled.write_text(dir / "other");
  });
  EXPECT_THAT(lines, ElementsAre("aa", "bb"));
  EXPECT_THAT(read_output(dir / "other"), ElementsAre("bb", "aa"));
  EXPECT_EQ(calls, 2);
}

TEST_F(Api, SettingsAreTyped) {
  const Config config({{"n", "5"}, {"flag", "true"}, {"name", "x"}, {"typo", ""}});
  EXPECT_EQ(config.get("n", 1), 5);
  EXPECT_EQ(config.get("absent", 1.5), 1.5);
  EXPECT_EQ(config.get("name", "y"), "x");
  EXPECT_TRUE(config.require<bool>("flag"));
  EXPECT_THROW(static_cast<void>(config.get("name", 1)), UsageError);
  EXPECT_THROW(static_cast<void>(config.require("absent")), UsageError);
  EXPECT_THAT(config.unread(), ElementsAre("typo"));
}

TEST_F(Api, APlanThatWritesNothingOrIgnoresAnInputIsRefused) {
  EXPECT_THAT(failure_of("", [](Job& job) { static_cast<void>(job.read_lines(job.input(0))); }),
              HasSubstr("writes nothing"));
  options.paths = {in, "second", out};
  EXPECT_THAT(failure_of([](Job& job) { job.read_lines(job.input(0)).write_text(job.output()); }),
              HasSubstr("would ignore the input second"));
}

TEST_F(Api, TheTopValuesMayTogetherPassTheLimitOfARecord) {
  Lines lines;
  for (int i = 0; i < 1500; ++i)
    lines.push_back(std::to_string(1000 + i * 7 % 500) + std::string(3000, static_cast<char>('a' + i / 500)));
  options.memory = 8 << 20;
  const Lines first = run(join_lines(lines), [](Job& job) {
    job.read_lines(job.input(0))
        .first_by(500, [](std::string_view line) { return line.substr(0, 4); })
        .write_text(job.output());
  });
  lines = sorted(lines);
  EXPECT_TRUE(first == Lines(lines.begin(), lines.begin() + 500));
}

TEST_F(Api, BriefTasksThatAreSentAheadStillWaitForAThread) {
  struct Census {
    std::atomic<int> running = 0;
    std::atomic<bool> was_crowded = false;
  };
  struct Reducer {
    void setup(Context& /*context*/) const {
      if (++census->running > 2) census->was_crowded = true;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    void cleanup(Context& /*context*/) const { --census->running; }
    int operator()(int /*key*/, Group<int, int>& values) const { return *values.begin(); }
    Census* census;
  };
  Census census;
  options.reducers = 300;
  const Lines rows = run("1\t2\n", [&](Job& job) {
    job.read_key_values<int, int>(job.input(0)).group_by_key().reduce(Reducer{&census}).write_text(job.output());
  });
  EXPECT_THAT(rows, ElementsAre("1\t2"));
  EXPECT_FALSE(census.was_crowded);
}

}  // namespace
}  // namespace mr::test
