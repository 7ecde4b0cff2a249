#pragma once

#include "built_job.hpp"
#include "routes.hpp"

namespace mr::actors {

/// What a worker's actors share for as long as the session lasts. It outlives them.
struct Worker {
  /// `network` is null for the one in the driver's process.
  Worker(WorkerSetup given, const Network* network);

  /// Starts the shuffle actor, which ends with the routes.
  void start(const Self& self);

  const WorkerSetup setup;
  const bool is_distributed;
  const MemoryLimits limits;
  MemoryPool pool{limits.budget};
  Scratch scratch{setup.scratch};
  RunStore store{setup.id, limits, pool, scratch};
  Routes routes;
  Address shuffle;
};

MemoryLimits limits_of(std::uint64_t memory, std::uint32_t threads, bool tiny_buffers);

/// What its attempts at one job share. Each keeps it alive.
struct WorkerJob {
  WorkerJob(std::shared_ptr<const BuiltJob> job, JobEnvironment shared)
      : built(std::move(job)), environment(std::move(shared)) {}

  std::shared_ptr<const BuiltJob> built;
  JobEnvironment environment;
  BroadcastTables tables{};
};

}  // namespace mr::actors
