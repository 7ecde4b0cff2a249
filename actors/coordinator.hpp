#pragma once

#include "schedule/scheduler.hpp"
#include "side_data/side_leases.hpp"
#include "storage/job_outputs.hpp"
#include "worker.hpp"

namespace mr::actors {

/// The coordinator actor: one for each job, on the driver's thread. It carries out the scheduler's decisions, counts
/// references to side data, and alone commits attempts. Returns once no attempt is running.
void run_coordinator(Self& self, Scheduler& scheduler, JobOutputs& outputs, SideLeases& side_data,
                     const Worker& worker);

}  // namespace mr::actors
