#pragma once

#include "memory/paged_list.hpp"
#include "shuffle/batch.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// An attempt's line to the other actors. Calls throw what failed at the other end.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  /// Has the combiner make a run of the batch and store it. The attempt waits, so its slot stays one busy thread.
  virtual BatchOutcome combine(const Batch& batch) = 0;

  /// The committed runs that have records in the partition, in upstream order.
  virtual PagedList<RunSlice> list_runs(ShuffleId shuffle, std::uint32_t partition) = 0;

  /// Asks for the first block of each slice without waiting. Nothing is sent unasked, so each is a credit.
  virtual void request(ShuffleId shuffle, std::span<const RunSlice> slices) = 0;
  /// Waits for a requested block.
  virtual Block receive(ShuffleId shuffle, const BlockId& block) = 0;

  /// Waits until all that the store holds has been spilled.
  virtual void evict_store() = 0;

  /// Waits until the store has been emptied for this attempt, which has that memory until it ends.
  virtual void borrow_store() = 0;

  virtual void send_progress(const Progress& progress) = 0;
};

}  // namespace mr::detail
