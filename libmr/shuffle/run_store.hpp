#pragma once

#include <map>

#include "memory/memory_limits.hpp"
#include "memory/memory_pool.hpp"
#include "shuffle/block_list.hpp"

namespace mr::detail {

/// Which runs a reader wants to know of.
struct RunQuery {
  ShuffleKey shuffle = 0;
  WorkerId origin = 0;
  std::uint32_t first_partition = 0;
  std::uint32_t end_partition = 0;
  CommittedAttempts committed{};
  std::uint32_t credit = 0;  ///< If the blocks have no more bytes than this, they come with the list.
  std::uint64_t first_run = 0;
  std::uint32_t most_slices = 1;
};

struct FetchedBlock {
  BlockId id;
  Block block;
};

/// One page of the answer.
struct RunList {
  WorkerId origin = 0;
  std::uint32_t runs = 0;          ///< With those that have nothing in the partitions.
  std::vector<RunSlice> slices{};  ///< None is empty.
  std::vector<FetchedBlock> blocks{};
  std::uint64_t next_run = 0;  ///< 0 on the last page.
};

/// A worker's map output and cached datasets: the state of its shuffle actor, which outlives a job. It holds the runs
/// of any attempt. Readers name the attempts that the coordinator has committed, and see no others.
class RunStore {
 public:
  RunStore(WorkerId worker, const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch);

  /// An attempt's runs come in order, and one that comes again is dropped. Returns the number of its first block.
  std::uint64_t add(ShuffleKey shuffle, WorkerId origin, const RunId& run, const std::vector<Block>& blocks);
  void discard(ShuffleKey shuffle, const AttemptId& attempt);
  void drop(ShuffleKey shuffle) { shuffles_.erase(shuffle); }
  /// Drops all other shuffles.
  void retain(const std::vector<ShuffleKey>& shuffles);

  [[nodiscard]] RunList list(const RunQuery& query);
  /// The block with its stored bytes in memory. Throws a failure that blames this worker if it cannot be had.
  [[nodiscard]] Block fetch(ShuffleKey shuffle, const BlockId& block) const;

  /// Spills every block.
  void evict();
  /// Spills every block, and keeps none in memory until `take_memory_back`.
  void lend_memory();
  void take_memory_back();

 private:
  /// Runs are numbered from 1.
  struct Run {
    RunId id;
    WorkerId origin = 0;  ///< 0 once it is discarded.
    std::uint64_t first_block = 0;
    std::uint64_t end_block = 0;
    std::uint64_t previous_of_task = 0;
    std::uint64_t last_listed = first_block;  ///< Reducers come about in order.
  };
  struct Runs {
    explicit Runs(Scratch& scratch) : blocks(scratch) {}

    /// By task, the number of its last run. It has an entry for the attempt's.
    PagedList<std::uint64_t>& last_of_tasks(const AttemptId& attempt);

    BlockList blocks;
    PagedList<Run> all;
    std::map<std::uint32_t, PagedList<std::uint64_t>> last_by_stage;
  };

  WorkerId worker_;
  const MemoryLimits& limits_;
  MemoryPool& pool_;
  Scratch& scratch_;
  std::map<ShuffleKey, Runs> shuffles_;
  bool lent_ = false;
};

}  // namespace mr::detail
