#include <fmt/format.h>
#include <mr/testing.hpp>

#include <algorithm>
#include <random>

#include "run_in_session.hpp"

namespace mr::testing {
namespace {

/// The rows of sorted `all` that sorted `others` lacks, under a heading; empty if there are none.
std::string only_in(const Lines& all, const Lines& others, std::string_view heading, char sign) {
  constexpr std::size_t kShown = 20;
  Lines rows;
  std::set_difference(all.begin(), all.end(), others.begin(), others.end(), std::back_inserter(rows));
  std::string text = rows.empty() ? "" : fmt::format("\n{} {}:", rows.size(), heading);
  for (std::size_t i = 0; i < std::min(rows.size(), kShown); ++i) text += fmt::format("\n  {} {:?}", sign, rows[i]);
  return rows.size() > kShown ? text + "\n  ..." : text;
}

std::string difference(const Lines& expected, const Lines& actual) {
  return only_in(sorted(expected), sorted(actual), "missing", '-') +
         only_in(sorted(actual), sorted(expected), "unexpected", '+');
}

Lines user_counters(const Counters& counters) {
  Lines lines;
  for (const auto& [group, values] : counters.groups()) {
    if (detail::is_builtin_group(group)) continue;
    for (const auto& [name, value] : values) lines.push_back(fmt::format("counter {}/{} = {}", group, name, value));
  }
  return lines;
}

std::string describe(const Options& options) {
  const Shape& shape = options.shape;
  return fmt::format("{} threads, {} reducers, splits of {} bytes, {} joins, combiner runs: {}{}{}", *options.threads,
                     *options.reducers, *options.split_size,
                     shape.join_strategy == JoinStrategy::shuffle ? "shuffle" : "broadcast",
                     static_cast<int>(shape.combiner_runs), shape.tiny_buffers ? ", forced spills" : "",
                     shape.fail_first_attempts ? ", failed attempts" : "");
}

struct RowsMatcher {
  using is_gtest_matcher = void;

  // NOLINTBEGIN(readability-identifier-naming): GoogleTest's names
  bool MatchAndExplain(const Outcome& outcome, ::testing::MatchResultListener* listener) const {
    const std::string differences = difference(expected, outcome.rows);
    *listener << differences;
    return differences.empty();
  }
  void DescribeTo(std::ostream* out) const { *out << "has the " << expected.size() << " given rows, in any order"; }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "has other rows than the " << expected.size() << " given";
  }
  // NOLINTEND(readability-identifier-naming)

  Lines expected;
};

}  // namespace

void PrintTo(const Outcome& outcome, std::ostream* out) {
  *out << outcome.rows.size() << " rows in " << outcome.parts.size() << " parts";
}

Outcome run_in_session(const Given& given, Options options, const std::function<Result(Session&)>& run) {
  const TempDir dir;
  for (const Lines& input : given.inputs)
    options.paths.push_back(dir.write(fmt::format("input-{}", options.paths.size()), join_lines(input)));
  options.paths.push_back(dir / "output");
  for (const auto& [name, lines] : given.side_files)
    options.files.push_back(dir.write("side/" + name, join_lines(lines)));
  options.settings.insert(given.settings.begin(), given.settings.end());
  if (!options.scratch) options.scratch = dir.path();
  options.quiet = options.shape.check_views = true;
  options.history = false;
  Session session(std::move(options));
  Counters counters = run(session).counters;
  return {read_output(dir / "output"), read_parts(dir / "output"), std::move(counters)};
}

Outcome run(const JobFunction& job, const Given& given, Options options) {
  return run_in_session(given, std::move(options), [&](Session& session) { return session.run(job); });
}

std::uint64_t input_bytes(const Given& given) {
  std::uint64_t bytes = 0;
  for (const Lines& input : given.inputs) bytes += join_lines(input).size();
  return bytes;
}

::testing::Matcher<const Outcome&> HasRows(Lines expected) { return RowsMatcher{std::move(expected)}; }

::testing::Matcher<const Outcome&> HasCounter(std::string group, std::string name,
                                              const ::testing::Matcher<std::int64_t>& value) {
  const std::string description = fmt::format("counter {}/{}", group, name);
  return ::testing::ResultOf(
      description,
      [group = std::move(group), name = std::move(name)](const Outcome& outcome) {
        return outcome.counters.get(group, name);
      },
      value);
}

Options shape_of(std::uint64_t seed, const Given& given) {
  const std::uint64_t bytes = 64 + input_bytes(given);
  std::mt19937_64 random(seed);
  Options options;
  options.threads = 1 + random() % 4;
  options.reducers = 1 + random() % 7;
  options.split_size = 1 + bytes / (1 + random() % 16);
  options.shape = {.join_strategy = seed % 2 == 0 ? JoinStrategy::shuffle : JoinStrategy::broadcast,
                   .combiner_runs = static_cast<CombinerRuns>(seed % 3),
                   .tiny_buffers = random() % 2 == 0,
                   .fail_first_attempts = random() % 3 == 0};
  return options;
}

::testing::AssertionResult same_in_every_shape(const JobFunction& job, const Given& given, ShapeCheck check) {
  const Outcome plain = run(job, given, {.threads = 1, .reducers = 1});
  for (std::uint64_t seed = check.first_seed; seed < check.first_seed + check.shapes; ++seed) {
    const Options options = shape_of(seed, given);
    std::string differences;
    try {
      const Outcome shaped = run(job, given, options);
      differences = difference(plain.rows, shaped.rows);
      if (check.compare_counters)
        differences += difference(user_counters(plain.counters), user_counters(shaped.counters));
    } catch (const Error& error) {
      differences = fmt::format("\nit failed: {}", error.what());
    }
    if (differences.empty()) continue;
    return ::testing::AssertionFailure() << fmt::format(
               "seed {0} ({1}) differs from a plain run:{2}\nRepeat it with run(job, given, shape_of({0}, given)).",
               seed, describe(options), differences);
  }
  return ::testing::AssertionSuccess();
}

}  // namespace mr::testing
