#include "worker_entry.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "built_job.hpp"

namespace mr {
namespace actors {
namespace {

std::vector<NamedJob>& registry() {
  static std::vector<NamedJob> jobs;
  return jobs;
}

void rebuild(const JobSpec& spec) {
  const auto job = std::find_if(registry().begin(), registry().end(),
                                [&](const NamedJob& named) { return named.name == spec.name; });
  if (job == registry().end())
    throw Error(fmt::format("the worker knows no job \"{}\".\nPass its function to mr::init.", spec.name));
  if (BuiltJob(job->build, spec, Config(spec.settings)).spec().fingerprint == spec.fingerprint) return;
  throw Error(
      fmt::format("job \"{}\" built another plan in the worker than in the driver.\nIts plan may depend only on its "
                  "arguments, paths and settings.",
                  spec.name));
}

int serve_driver() {
  // What user code prints must not get into the answer.
  const int answers = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Message answer = Done{};
  try {
    rebuild(std::get<JobSpec>(read_message(STDIN_FILENO)));
  } catch (...) {
    answer = current_failure();
  }
  write_message(answers, answer);
  return std::holds_alternative<Done>(answer) ? 0 : 1;
}

}  // namespace

std::string registered_name(JobAddress function) {
  const auto job = std::find_if(registry().begin(), registry().end(),
                                [&](const NamedJob& named) { return named.address == function; });
  return job == registry().end() ? "" : job->name;
}

}  // namespace actors

void init(int argc, const char* const* argv, std::vector<NamedJob> jobs) {
  actors::registry() = std::move(jobs);
  if (argc == 2 && argv[1] == actors::kWorkerFlag)
    std::exit(actors::serve_driver());  // NOLINT(concurrency-mt-unsafe): no thread has started
}

}  // namespace mr
