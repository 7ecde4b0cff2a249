#include "jobs.hpp"

namespace {

void chosen_job(mr::Job& job) {
  Jobs jobs = aggregation_jobs();
  jobs.merge(join_jobs());
  jobs.merge(format_jobs());
  jobs.merge(extreme_jobs());
  jobs.at(job.config().require("job"))(job);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<mr::NamedJob> jobs = label_jobs();
  jobs.emplace_back("chosen", chosen_job);
  return mr::main(argc, argv, jobs, [](mr::Session& session) {
    session.config().require("job") == "loop" ? spread_labels(session) : static_cast<void>(session.run(chosen_job));
  });
}
