#pragma once

#include <mr/detail/plan.hpp>

#include "join/broadcast_tables.hpp"
#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "storage/scratch.hpp"

namespace mr::detail {

/// What an attempt and its combiner work with. All but the pulse is shared with the worker's other attempts.
struct Workspace {
  const Plan& plan;
  const JobEnvironment& job;
  const MemoryLimits& limits;
  MemoryPool& pool;
  Scratch& scratch;
  BroadcastTables& tables;
  Pulse& pulse;
  bool is_distributed;  ///< Blocks may leave the process, and tasks may run again, so all output gets checksums.
};

}  // namespace mr::detail
