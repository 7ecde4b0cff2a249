#pragma once

#include <map>

#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "shuffle/spill.hpp"

namespace mr::detail {

/// A worker's map output and cached datasets: the state of its shuffle actor, which outlives a job. Readers see a
/// run only once its attempt is committed.
class RunStore {
 public:
  RunStore(const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch);

  void add(ShuffleId shuffle, const RunId& run, std::vector<Block> blocks);
  void commit(const AttemptId& attempt);
  void discard(const AttemptId& attempt) { tentative_.erase(attempt); }
  void drop(ShuffleId shuffle) { committed_.erase(shuffle); }

  [[nodiscard]] std::vector<RunSlice> list(ShuffleId shuffle, std::uint32_t partition) const;
  /// The block with its stored bytes in memory.
  [[nodiscard]] Block fetch(ShuffleId shuffle, const BlockId& block) const;

  /// Spills every block.
  void evict();
  /// Spills every block, and keeps none in memory until `take_memory_back`.
  void lend_memory();
  void take_memory_back();

  // Between jobs.
  /// Keeps a shuffle of the job that has ended as a dataset.
  void keep(ShuffleId shuffle, std::uint64_t dataset) { kept_[dataset] = committed_[shuffle]; }
  /// All its records, in upstream order, with padding.
  [[nodiscard]] std::string records_of(ShuffleId shuffle);
  /// Forgets the last job's shuffles, and the datasets that are not `wanted` any more.
  void clear(const std::function<bool(std::uint64_t)>& wanted);
  /// Lets the next job read a dataset as one of its shuffles. False if this store does not have it.
  [[nodiscard]] bool offer(std::uint64_t dataset, ShuffleId shuffle);

 private:
  using Runs = std::map<RunId, std::shared_ptr<OwnedRun>>;

  void evict(const Runs& runs);

  const MemoryLimits& limits_;
  MemoryPool& pool_;
  Scratch& scratch_;
  std::map<AttemptId, std::map<ShuffleId, Runs>> tentative_;
  std::map<ShuffleId, Runs> committed_;
  std::map<std::uint64_t, Runs> kept_;
  bool lent_ = false;
};

}  // namespace mr::detail
