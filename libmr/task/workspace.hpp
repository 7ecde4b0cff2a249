#pragma once

#include <mr/detail/plan.hpp>

#include <map>
#include <mutex>

#include "join/broadcast_table.hpp"
#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "storage/scratch.hpp"

namespace mr::detail {

/// A worker's tables, one for each shuffle that is broadcast. Thread-safe.
class BroadcastTables {
 public:
  /// Makes an unbuilt one on first use.
  std::shared_ptr<BroadcastTable> get(ShuffleId shuffle, std::uint32_t partitions) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<BroadcastTable>& table = tables_[shuffle];
    if (!table) table = std::make_shared<BroadcastTable>(partitions);
    return table;
  }

  void drop(ShuffleId shuffle) {
    const std::scoped_lock lock(mutex_);
    tables_.erase(shuffle);
  }

 private:
  std::mutex mutex_;
  std::map<ShuffleId, std::shared_ptr<BroadcastTable>> tables_;
};

/// What the actors of one worker share while they run a job.
struct Workspace {
  const Plan& plan;
  const JobEnvironment job;
  const MemoryLimits& limits;
  MemoryPool& pool;
  Scratch& scratch;
  BroadcastTables tables{};
  std::atomic<bool> cancelled = false;
};

}  // namespace mr::detail
