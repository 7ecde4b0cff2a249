#pragma once

#include <deque>

#include "schedule/scheduler.hpp"
#include "storage/staged_output.hpp"
#include "worker.hpp"

namespace mr::actors {

/// The coordinator actor: one for each job, on the driver's thread. It carries out the scheduler's decisions, and alone
/// commits attempts and publishes `outputs`. Returns the counters or the failure, once no attempt is running.
std::variant<Counters, Failure> run_coordinator(Self& self, Scheduler& scheduler, const std::vector<Stage>& stages,
                                                const std::deque<StagedOutput>& outputs, const Worker& worker);

}  // namespace mr::actors
