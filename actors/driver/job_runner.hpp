#pragma once

#include "driver/cluster.hpp"
#include "history/job_monitor.hpp"

namespace mr::actors {

/// Takes a session's jobs, one at a time, from their plans to their published outputs.
class JobRunner {
 public:
  explicit JobRunner(const Options& options) : options_(options) {}

  /// Returns the job's counters, and tells the monitor if it has succeeded. Throws if it fails.
  Counters run(const BuiltJob& job, JobMonitor& monitor);

 private:
  const Options& options_;
  std::uint32_t jobs_run_ = 0;
  const BuiltJob* running_ = nullptr;  ///< A worker in this process shares the driver's plan, and never owns it.
  Cluster cluster_{options_, [this](const JobSpec& /*spec*/) {
                     return std::shared_ptr<const BuiltJob>(std::shared_ptr<int>(), running_);
                   }};
};

}  // namespace mr::actors
