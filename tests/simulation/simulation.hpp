/// Drives the real Scheduler with simulated workers, time and faults. A seed replays a run exactly.
#pragma once

#include <mr/detail/plan.hpp>
#include <mr/options.hpp>

#include <set>

namespace mr::test {

struct Scenario {
  std::uint64_t seed = 0;  ///< Of its schedule: how long attempts take, and what strikes.
  detail::Plan plan{};
  Options options{};
  std::set<detail::NodeId> random_sources{};  ///< Their stages write something else each time.
  std::uint32_t slots = 1;                    ///< Of each worker.
  bool has_brief_tasks = false;
  std::uint64_t largest_run = 1;  ///< In bytes.
  std::uint32_t faults = 0;
  std::uint32_t fault_horizon_ms = 1;  ///< They strike before this.
  /// False for a job so large that checking each reader against each run would be all that is measured.
  bool checks_reads = true;
};

/// A few stages with joins, unions, sorts and several readers of one shuffle, and any faults.
Scenario random_scenario(std::uint64_t seed);

/// Joins after and beside each other, whose tables fit in memory singly and seldom together.
Scenario scenario_of_joins(std::uint64_t seed);

/// As many mappers as reducers, and a fault for each thousand tasks.
Scenario large_scenario(std::uint32_t workers, std::uint32_t tasks);

/// What the scheduler chose for each task: all that can bear on what the task writes.
using Choices = std::map<std::pair<std::uint32_t, std::uint32_t>, std::string>;

/// Returns the job's counters, with what happened in the group "simulated". Throws if a promise was broken, or if a
/// choice is not the one in `choices`, to which it adds.
Counters simulate(const Scenario& scenario, Choices* choices = nullptr);

}  // namespace mr::test
