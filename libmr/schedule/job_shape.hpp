#pragma once

#include <mr/options.hpp>

#include "memory/memory_limits.hpp"
#include "plan/sources.hpp"
#include "schedule/datasets.hpp"
#include "schedule/map_tasks.hpp"
#include "schedule/shuffle_ledger.hpp"
#include "schedule/table_shares.hpp"
#include "storage/written_file.hpp"

namespace mr::detail {

/// What a job is cut to fit. It does not change when workers come and go.
struct Capacity {
  std::uint32_t slots;  ///< Of all workers.
  MemoryLimits limits;  ///< Of the one with the least memory.
};

/// What a job's tasks are. A stage takes its shape once, when its inputs are first complete, from their sizes: how
/// many tasks it has, what each reads, and which of its joins are broadcast.
class JobShape {
 public:
  /// `job` is its number in the session.
  JobShape(const Plan& plan, const Sources& sources, const Options& options, const Capacity& capacity,
           Datasets& datasets, std::uint32_t job);

  [[nodiscard]] std::uint32_t stages() const { return static_cast<std::uint32_t>(stages_.size()); }
  /// The shuffles that a stage waits for, and those that wait for it: as if all candidates were broadcast.
  [[nodiscard]] const std::vector<ShuffleId>& needs(std::uint32_t stage) const { return stages_[stage].needs; }
  [[nodiscard]] const std::vector<ShuffleId>& feeds(std::uint32_t stage) const { return stages_[stage].most.shuffles; }

  struct Opened {
    std::uint32_t tasks = 0;
    std::vector<WorkerId> homes{};  ///< The worker that each had best run on, if any.
  };
  /// Gives the stage its shape. Throws UsageError if it would have too many tasks.
  [[nodiscard]] Opened open(std::uint32_t number);

  // Of a stage that is open.
  [[nodiscard]] const Stage& stage(std::uint32_t number) const { return stages_.at(number).shape; }
  /// While all that it needs is there. Throws what the user's comparators throw, or if a cached dataset is lost.
  [[nodiscard]] TaskSpec spec_for(const AttemptId& attempt);
  [[nodiscard]] bool reads_stream(TaskId task) const;
  /// Parts are numbered through the stages that write to an output. Nothing while an earlier one that may is not open.
  [[nodiscard]] std::optional<PartName> part_of(TaskId task, OutputId output) const;
  /// Its input, for people.
  [[nodiscard]] std::string describe_input(TaskId task) const;

  [[nodiscard]] ShuffleLedger& ledger(ShuffleId shuffle) { return shuffles_.at(shuffle).ledger; }
  [[nodiscard]] std::uint32_t partitions_of(ShuffleId shuffle) const {
    return shuffles_[shuffle].partitions.value_or(1);
  }
  /// For each partition of the shuffle, the worker that holds all of it. Empty unless that is how it lies.
  [[nodiscard]] std::vector<WorkerId> homes_of(ShuffleId shuffle) const;

  void note_matches(const TableUse& use);
  void forget_matches(ShuffleId shuffle) { shuffles_[shuffle].matched_rows.clear(); }
  /// Counts what follows from the shape.
  [[nodiscard]] Tally tally() const;

 private:
  struct StageState {
    Stage most;  ///< If all candidates are broadcast.
    std::vector<ShuffleId> needs;
    Stage shape{};  ///< What it runs.
    std::uint32_t tasks = 0;
    std::uint64_t input_bytes = 0;
    std::optional<MapTasks> inputs{};  ///< Unless it reads shuffles.
  };

  struct ShuffleState {
    ShuffleLedger ledger;
    bool is_shared = false;  ///< Several stages have to agree on its partitions.
    std::optional<std::uint32_t> partitions{};
    std::vector<std::uint64_t> matched_rows{};
  };

  void decide_broadcasts(const TableShare& share);
  [[nodiscard]] const ShuffleSize& size_of(ShuffleId shuffle) const;
  [[nodiscard]] bool lies_in_place(ShuffleId shuffle) const;
  [[nodiscard]] std::uint32_t settle_partitions(ShuffleId shuffle, std::uint64_t bytes);
  [[nodiscard]] std::uint32_t partitions_for(ShuffleId shuffle, std::uint64_t bytes) const;
  [[nodiscard]] ShuffleTarget target_for(ShuffleId shuffle, const StageState& writer);
  [[nodiscard]] std::vector<TaskInput> inputs_of(const StageState& stage, std::uint32_t task);
  [[nodiscard]] ShuffleSite site_of(ShuffleId shuffle);

  const Plan& plan_;
  const Sources& sources_;
  const Options& options_;
  const Capacity capacity_;
  Datasets& datasets_;
  const Broadcasts candidates_;
  std::vector<TableShare> undecided_;  ///< Until the sides that would be their tables are measured.
  Broadcasts broadcasts_;
  std::vector<StageState> stages_;
  std::vector<ShuffleState> shuffles_;
};

}  // namespace mr::detail
