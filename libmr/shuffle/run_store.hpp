#pragma once

#include <map>

#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "shuffle/spill.hpp"

namespace mr::detail {

/// Which runs a reader wants to know of.
struct RunQuery {
  ShuffleKey shuffle = 0;
  WorkerId origin = 0;
  std::uint32_t first_partition = 0;
  std::uint32_t end_partition = 0;
  CommittedAttempts committed{};
  std::uint32_t credit = 0;  ///< If the blocks have no more bytes than this, they come with the list.
};

struct FetchedBlock {
  BlockId id;
  Block block;
};

struct RunList {
  WorkerId origin = 0;
  std::uint32_t runs = 0;          ///< With those that have nothing in the partitions.
  std::vector<RunSlice> slices{};  ///< In upstream order. None is empty.
  std::vector<FetchedBlock> blocks{};
};

/// A worker's map output and cached datasets: the state of its shuffle actor, which outlives a job. It holds the runs
/// of any attempt. Readers name the attempts that the coordinator has committed, and see no others.
class RunStore {
 public:
  RunStore(WorkerId worker, const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch);

  void add(ShuffleKey shuffle, WorkerId origin, const RunId& run, std::vector<Block> blocks);
  void discard(ShuffleKey shuffle, const AttemptId& attempt);
  void drop(ShuffleKey shuffle) { shuffles_.erase(shuffle); }
  /// Drops all other shuffles.
  void retain(const std::vector<ShuffleKey>& shuffles);

  [[nodiscard]] RunList list(const RunQuery& query) const;
  /// The block with its stored bytes in memory. Throws a failure that blames this worker if it cannot be had.
  [[nodiscard]] Block fetch(ShuffleKey shuffle, const BlockId& block) const;

  /// Spills every block.
  void evict();
  /// Spills every block, and keeps none in memory until `take_memory_back`.
  void lend_memory();
  void take_memory_back();

 private:
  struct Run {
    WorkerId origin;
    std::unique_ptr<OwnedRun> owned;
  };

  void evict(std::vector<Block>& blocks);

  WorkerId worker_;
  const MemoryLimits& limits_;
  MemoryPool& pool_;
  Scratch& scratch_;
  std::map<ShuffleKey, std::map<RunId, Run>> shuffles_;
  bool lent_ = false;
};

}  // namespace mr::detail
