#pragma once

#include "driver/cluster.hpp"
#include "history/job_monitor.hpp"
#include "storage/job_outputs.hpp"

namespace mr::actors {

/// All that the driver has settled about a job before it starts.
struct PreparedJob {
  const BuiltJob& built;
  const JobSpec& spec;
  const Sources& sources;
  const std::map<std::string, SideFile>& side_files;
  JobOutputs& outputs;
  JobMonitor& monitor;
};

/// The coordinator actor: one for each job, on the driver's thread. It carries out the scheduler's decisions, counts
/// references to side data, and alone commits attempts. It fills the job's handles and returns its counters, and leaves
/// the outputs to be published. Throws if the job fails.
Counters run_coordinator(Cluster& cluster, const PreparedJob& job, const Options& options);

}  // namespace mr::actors
