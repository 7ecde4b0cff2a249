#pragma once

#include <mr/config.hpp>

#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "plan/stages.hpp"
#include "storage/scratch.hpp"

namespace mr::detail {

/// What the actors of one worker share while they run a job.
struct Workspace {
  const Plan& plan;
  const std::vector<Stage>& stages;
  const Config& config;
  const MemoryLimits& limits;
  MemoryPool& pool;
  Scratch scratch;
  std::atomic<bool> cancelled = false;
};

}  // namespace mr::detail
