#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mr/mr.hpp>

#include "support/files.hpp"

namespace mr::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A job from the file or directory `in` to the directory `out`, both in a temporary directory.
class JobTest : public ::testing::Test {
 protected:
  using JobFunction = std::function<void(Job&)>;

  /// Runs the job in place of the last one, and returns its output.
  Lines run(const JobFunction& job);
  Lines run(std::string_view input, const JobFunction& job);

  /// The message of a job that has to fail and leave nothing behind. Paths in it are relative.
  std::string failure_of(const JobFunction& job);
  std::string failure_of(std::string_view input, const JobFunction& job);

  /// What the job says on stderr.
  std::string summary_of(std::string_view input, const JobFunction& job);

  /// Sets threads, reducers, split size and a tiny memory budget at random.
  void shake(Random& random, std::size_t input_bytes);

  TempDir dir;
  const std::string in = dir / "in";
  const std::string out = dir / "out";
  Options options{.paths = {in, out}, .threads = 2, .memory = 64 << 20, .quiet = true};
  Counters counters;
};

// Jobs that several tests use.
void copy_lines(Job& job);
void count_words(Job& job);
void sort_lines(Job& job);

}  // namespace mr::test
