/// What the coordinator tells an attempt to do, and what the attempt reports.
#pragma once

#include <mr/detail/plan.hpp>
#include <mr/options.hpp>

#include <variant>

#include "counters/tally.hpp"
#include "formats/split.hpp"
#include "shuffle/run.hpp"
#include "storage/written_file.hpp"
#include "task/failure.hpp"

namespace mr::detail {

/// The records with one partition number, in all of a shuffle's committed runs.
struct KeyPartition {
  std::uint32_t partition = 0;
};

/// A stretch of the total order: merge `slices`, pass over `skip` records, and take `count`.
struct RankRange {
  std::vector<RunSlice> slices;
  std::uint64_t skip = 0;
  std::uint64_t count = 0;
  bool is_of_all_runs = false;  ///< In place of slices, if the runs are too many to tell apart.
};

struct ShuffleInput {
  ShuffleId shuffle = 0;
  std::variant<KeyPartition, RankRange> part;
};

/// Of a source in memory.
struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

using TaskInput = std::variant<Split, ShuffleInput, RowRange>;

struct ShuffleTarget {
  ShuffleId shuffle = 0;
  ShuffleKey key = 0;
  std::uint32_t partitions = 1;  ///< Of the records in a run.
  std::uint32_t readers = 1;     ///< About how many tasks will read each run.
  CombinerRuns combiner_runs = CombinerRuns::once;
  bool in_place = false;  ///< All records go to the partition with the task's number.
};

struct FileTarget {
  OutputId output = 0;
  std::string path;                ///< Unique to the attempt. Each of its files adds a dot and its number.
  std::optional<PartName> part{};  ///< If it is known yet.
};

/// A join that the task runs against a table of one side.
struct ProbeSpec {
  NodeId join = 0;
  std::uint32_t table_side = 0;
  std::uint32_t partitions = 0;  ///< Of that side's shuffle.
  std::uint32_t edition = 0;     ///< Goes up when a rerun changes that shuffle's records.
};

/// A shuffle that the task reads, as an input or as a table.
struct ShuffleSite {
  ShuffleId shuffle = 0;
  std::shared_ptr<const Whereabouts> whereabouts;
};

struct TaskSpec {
  AttemptId id;
  std::vector<NodeId> nodes;  ///< The stage: its source first, and each node after its inputs.
  std::vector<TaskInput> inputs;
  std::vector<ShuffleTarget> shuffles;
  std::vector<FileTarget> files;
  std::vector<ProbeSpec> probes;
  std::uint64_t stage_bytes = 0;  ///< The input of all the stage's tasks.
  std::uint32_t stage_tasks = 1;
  /// The least that any worker has, so that a task writes the same runs wherever it runs.
  std::uint64_t slot_bytes = 0;
  std::vector<ShuffleSite> sites{};
  std::vector<Fault> faults{};
  std::uint32_t slots = 1;  ///< The worker starts it once it runs fewer attempts than this.
};

struct ShuffleOutput {
  ShuffleId shuffle = 0;
  std::vector<RunSummary> runs;  ///< In the order of their runs.
  std::vector<HotKey> hot_keys{};
};

struct TableUse {
  ShuffleId shuffle = 0;
  std::vector<std::uint64_t> matched_rows;  ///< A bit for each row that any attempt on the worker has matched.
};

struct AttemptReport {
  AttemptId id;
  std::optional<Failure> failure{};
  std::vector<ShuffleOutput> shuffles{};
  Tally tally{};
  Counters counters{};
  std::uint64_t input_digest = 0;  ///< If the shuffle that it read needs one.
  std::vector<TableUse> tables{};
  std::vector<WrittenFile> files{};
  std::vector<std::string> settings_read{};  ///< By a worker process, so far.
  std::string log{};
  std::string status{};
  std::uint64_t peak_memory = 0;
  Findings findings{};
};

struct Progress {
  AttemptReport so_far;
  double share = 0;  ///< Of its input.
};

}  // namespace mr::detail
