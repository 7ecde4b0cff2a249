#pragma once

#include <mr/options.hpp>

#include "counters/tally.hpp"
#include "shuffle/run.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

/// Unsorted map output, as a BatchWriter lays it out.
struct Batch {
  ShuffleId shuffle = 0;
  ShuffleKey key = 0;
  RunId run;
  std::vector<std::uint32_t> partition_records;
  std::uint64_t size = 0;
  /// `size` bytes of records, then the room for sorting them. The mapper reuses it once the batch is sorted.
  Buffer memory;
  std::uint64_t block_bytes = 0;
  CombinerRuns combiner_runs = CombinerRuns::once;
  std::uint32_t stage_tasks = 1;
};

/// What sorting and combining a batch adds to its attempt.
struct BatchOutcome {
  RunSummary summary;
  Tally tally;
  Counters counters;
  std::vector<HotKey> hot_keys{};
};

/// Sorts a batch, runs the shuffle's combiner on it if there is one, and returns the blocks of the run.
std::vector<Block> sort_batch(const Batch& batch, const Shuffle& shuffle, RunHome home, Workspace& workspace,
                              BatchOutcome& outcome);

}  // namespace mr::detail
