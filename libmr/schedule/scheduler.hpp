#pragma once

#include <mr/options.hpp>

#include "memory/memory_limits.hpp"
#include "plan/sources.hpp"
#include "schedule/task_table.hpp"
#include "shuffle/rank_index.hpp"

namespace mr::detail {

/// All of the coordinator's decisions. A stage takes its shape when its inputs are complete, from their sizes: its
/// tasks, and which of its joins are broadcast. Does no I/O and reads no clock: equal calls give equal answers.
class Scheduler {
 public:
  static constexpr std::uint32_t kMaxAttempts = 4;

  Scheduler(const Plan& plan, const Sources& sources, const Options& options, const MemoryLimits& limits);

  /// The next attempt, if a slot is free and a task is ready. The paths of its files are left to the caller.
  [[nodiscard]] std::optional<TaskSpec> start();

  /// True if the attempt's output now counts. False if it has to be discarded.
  [[nodiscard]] bool finish(AttemptReport report);

  /// Fails the job, unless it has failed already. No more attempts start.
  void fail(Failure failure);

  /// The shuffles that have lost their last reader since the last call.
  [[nodiscard]] std::vector<ShuffleId> take_spent_shuffles() { return std::exchange(spent_, {}); }

  /// True when no attempt is running and none will start.
  [[nodiscard]] bool over() const { return running_ == 0 && (failure_ || stages_done_ == stages_.size()); }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

  /// The shape of a stage that has started.
  [[nodiscard]] const Stage& stage(std::uint32_t number) const { return stages_.at(number).shape; }

  // Of a job that has succeeded.
  /// From committed attempts only.
  [[nodiscard]] Counters totals() const;
  [[nodiscard]] const ShuffleSize& size_of(ShuffleId shuffle) const { return shuffles_[shuffle].size; }
  [[nodiscard]] std::uint32_t partitions_of(ShuffleId shuffle) const {
    return shuffles_[shuffle].partitions.value_or(1);
  }

 private:
  struct StageState {
    Stage most;   ///< If all candidates are broadcast. It waits and is waited for as if they were.
    Stage shape;  ///< What it runs.
    std::size_t needs_left = 0;
    std::optional<TaskTable> tasks{};  ///< Set once its inputs are complete.
    std::uint64_t input_bytes = 0;
    std::vector<std::vector<TaskInput>> inputs{};  ///< By task, unless it reads shuffles.
    std::optional<RankIndex> ranks{};
  };

  struct ShuffleState {
    std::vector<std::uint32_t> waiting_stages;
    std::size_t writers_left = 0;
    std::size_t readers_left = 0;
    bool is_shared = false;  ///< Several stages have to agree on its partitions.
    std::optional<std::uint32_t> partitions;
    ShuffleSize size;
    std::uint64_t digest = 0;
    std::uint32_t largest_block = 0;
    std::size_t writing_tasks = 0;
    RankIndex::Runs fences;
    std::uint64_t table_bytes = 0;  ///< Not zero while it is broadcast.
    std::uint64_t matched_rows = 0;
  };

  void open_ready_stages();
  void open_stage(std::uint32_t number);
  void decide_broadcast(NodeId join);
  [[nodiscard]] std::uint32_t count_reducers(StageState& stage);
  void close_stage(std::uint32_t number);
  void note_output(const AttemptReport& result);
  void retry_or_fail(const AttemptId& attempt, Failure failure);

  [[nodiscard]] std::uint32_t settle_partitions(ShuffleId shuffle, std::uint64_t bytes);
  [[nodiscard]] std::uint32_t partitions_for(ShuffleId shuffle, std::uint64_t bytes) const;
  [[nodiscard]] ShuffleTarget target_for(ShuffleId shuffle, const StageState& writer);
  [[nodiscard]] std::vector<TaskInput> inputs_of(const AttemptId& attempt) const;

  const Plan& plan_;
  const Sources& sources_;
  const Options& options_;
  const MemoryLimits& limits_;
  Broadcasts undecided_;  ///< The candidates, until the side that would be their table is measured.
  Broadcasts broadcasts_;
  std::vector<StageState> stages_;
  std::vector<ShuffleState> shuffles_;
  std::set<std::uint32_t> ready_stages_;
  std::set<std::uint32_t> open_stages_;
  std::size_t stages_done_ = 0;
  std::uint32_t running_ = 0;
  std::vector<ShuffleId> spent_;
  std::optional<Failure> failure_;
  Tally tally_;  ///< What the coordinator itself counts.
};

}  // namespace mr::detail
