#include "support/jobs.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/filesystem/operations.hpp>

namespace mr::test {

Lines JobTest::run(const JobFunction& job) {
  if (!options.overwrite) boost::filesystem::remove_all(out);
  counters = Session(options).run(job).counters;
  return read_output(out);
}

Lines JobTest::run(std::string_view input, const JobFunction& job) {
  dir.write("in", input);
  return run(job);
}

std::string JobTest::failure_of(const JobFunction& job) {
  const Lines before = names_in(dir.path());
  try {
    Session(options).run(job);
  } catch (const Error& error) {
    EXPECT_EQ(names_in(dir.path()), before);
    return boost::erase_all_copy(std::string(error.what()), dir / "");
  }
  ADD_FAILURE() << "the job succeeded";
  boost::filesystem::remove_all(out);
  return {};
}

std::string JobTest::failure_of(std::string_view input, const JobFunction& job) {
  dir.write("in", input);
  boost::filesystem::remove_all(out);
  return failure_of(job);
}

std::string JobTest::summary_of(std::string_view input, const JobFunction& job) {
  options.quiet = false;
  ::testing::internal::CaptureStderr();
  run(input, job);
  options.quiet = true;
  return ::testing::internal::GetCapturedStderr();
}

void JobTest::shake(Random& random, std::size_t input_bytes) {
  options.threads = random.pick({1U, 2U, 3U, 8U});
  options.reducers = random.pick({1U, 2U, 3U, 7U, 20U});
  options.split_size = 1 + input_bytes / (1 + random.skewed(60));
  options.memory = random.pick({1U, 1U, 2U, 64U}) << 20;
}

void copy_lines(Job& job) { job.read_lines(job.inputs()).write_text(job.output()); }

void count_words(Job& job) {
  job.read_lines(job.inputs())
      .flat_map(words)
      .map([](std::string_view word) {
        return std::pair{word, 1};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void sort_lines(Job& job) { job.read_lines(job.inputs()).sort().write_text(job.output()); }

}  // namespace mr::test
