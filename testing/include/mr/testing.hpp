/// For GoogleTest suites that test jobs. Link mr::testing.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mr/mr.hpp>
#include <mr/testing/files.hpp>

namespace mr::testing {

using JobFunction = std::function<void(Job&)>;

/// What a job is given. Each input becomes a temporary file, for Job::input.
struct Given {
  std::vector<Lines> inputs{};
  Settings settings{};
  std::map<std::string, Lines> side_files{};
};

/// What it wrote to Job::output, and counted.
struct Outcome {
  Lines rows;
  std::vector<Lines> parts;
  Counters counters;
};

void PrintTo(const Outcome& outcome, std::ostream* out);  // NOLINT(readability-identifier-naming): GoogleTest's name

/// Runs a job on the real engine. Throws Error if it fails. Under AddressSanitizer, a string_view that user code keeps
/// beyond its call is caught.
Outcome run(const JobFunction& job, const Given& given = {}, Options options = {});

/// Run one function as a whole job: for `map`, for `flat_map<Out>`, and for `reduce<Out>`.
template <class F, class T>
Outcome run_map(F function, const std::vector<T>& rows, const Given& given = {}) {
  return run([&](Job& job) { job.from(rows).map(function).write_text(job.output()); }, given, {.threads = 1});
}

template <class Out = void, class F, class T>
Outcome run_flat_map(F function, const std::vector<T>& rows, const Given& given = {}) {
  return run([&](Job& job) { job.from(rows).template flat_map<Out>(function).write_text(job.output()); }, given,
             {.threads = 1});
}

template <class Out = void, class F, class K, class V>
Outcome run_reduce(F function, const std::vector<std::pair<K, V>>& pairs, const Given& given = {}) {
  return run([&](Job& job) { job.from(pairs).group_by_key().template reduce<Out>(function).write_text(job.output()); },
             given, {.threads = 1, .reducers = 1});
}

// NOLINTBEGIN(readability-identifier-naming): matchers are named as GoogleTest's are

/// Matches an Outcome with just these rows, in any order. A mismatch lists the missing and the unexpected ones.
::testing::Matcher<const Outcome&> HasRows(Lines expected);

::testing::Matcher<const Outcome&> HasCounter(std::string group, std::string name,
                                              const ::testing::Matcher<std::int64_t>& value);

template <detail::ScopedEnum E>
::testing::Matcher<const Outcome&> HasCounter(E counter, const ::testing::Matcher<std::int64_t>& value) {
  return detail::with_counter_names(counter, [&](std::string_view group, std::string_view name) {
    return HasCounter(std::string(group), std::string(name), value);
  });
}

// NOLINTEND(readability-identifier-naming)

/// The threads, splits, reducers, spills, combiner runs, join strategy and failed attempts of a seed, for an input
/// of that size. Any 6 seeds in a row cover each strategy and each number of combiner runs.
Options shape_of(std::uint64_t seed, const Given& given = {});

struct ShapeCheck {
  std::uint64_t first_seed = 0;
  std::uint64_t shapes = 24;
  /// Turn this off for a job that counts in setup, cleanup or a combiner.
  bool compare_counters = true;
};

/// Runs the job in many shapes. Fails, with the seed, for one whose rows or user counters differ from a plain run's.
::testing::AssertionResult same_in_every_shape(const JobFunction& job, const Given& given = {}, ShapeCheck check = {});

}  // namespace mr::testing
