#include "worker_entry.hpp"

#include <fcntl.h>

#include "built_job.hpp"
#include "support/jobs.hpp"
#include "support/process.hpp"
#include "support/two_jobs.hpp"

namespace mr::test {
namespace {

using actors::JobSpec;

/// The plan that the driver of two-jobs would build.
JobSpec spec_of(const NamedJob& job, const std::string& arguments = "") {
  return actors::BuiltJob(job.build, {job.name, arguments, {"in", "out"}, {}}, Config({})).spec();
}

std::string encoded(const Search& wanted) { return detail::encode_to_string<detail::Role::value>(wanted); }

/// Starts the program as a worker and returns its complaint about `spec`, if it has one.
std::string complaint_about(const JobSpec& spec) {
  Process worker({program("two-jobs"), std::string(actors::kWorkerFlag)});
  actors::write_message(worker.input(), spec);
  const Process::Ending ending = worker.finish();
  EXPECT_THAT(ending.out + ending.err, Not(HasSubstr("the driver found")));
  const actors::Message answer =
      actors::read_message(detail::File(worker.output_file(), O_RDONLY, "answer").descriptor());
  return std::holds_alternative<actors::Done>(answer) ? "" : std::get<detail::Failure>(answer).message;
}

TEST(WorkerEntry, AChildRebuildsTheSamePlanFromTheArguments) {
  JobSpec spec = spec_of({"search", search}, encoded({{"x", "y", "z"}, 5}));
  EXPECT_EQ(complaint_about(spec), "");
  spec.arguments = encoded({{"x", "y"}, 5});
  EXPECT_THAT(complaint_about(spec), HasSubstr("built another plan"));
}

TEST(WorkerEntry, APlanThatDependsOnItsProcessOrIsUnknownIsRefused) {
  EXPECT_THAT(complaint_about(spec_of({"differs-by-process", differs_by_process})), HasSubstr("built another plan"));
  EXPECT_THAT(complaint_about(spec_of({"copy", copy_lines})), HasSubstr("knows no job \"copy\""));
}

TEST(WorkerEntry, WithoutTheFlagTheSameProgramIsTheDriver) {
  const TempDir dir;
  const Process::Ending ending =
      Process({program("two-jobs"), dir.write("in", "ab\nba!\nabba\naa\n"), dir / "out"}).finish();
  EXPECT_EQ(ending.out, "the driver found 2\n");
  EXPECT_THAT(read_output(dir / "out"), ElementsAre("ab", "ba!"));
}

}  // namespace
}  // namespace mr::test
