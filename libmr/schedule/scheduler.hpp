#pragma once

#include "plan/stages.hpp"
#include "schedule/task_table.hpp"
#include "shuffle/rank_index.hpp"

namespace mr::detail {

struct ScheduleOptions {
  std::uint32_t slots = 1;
  std::optional<std::uint32_t> reducers{};
  std::optional<std::uint64_t> split_size{};
};

/// All of the coordinator's decisions. A stage is cut into tasks when its input is complete, from that input's
/// size. Does no I/O and reads no clock: equal calls give equal answers.
class Scheduler {
 public:
  static constexpr std::uint32_t kMaxAttempts = 4;

  /// `inputs` has the files of each stage, and none for one that reads a shuffle.
  Scheduler(const Plan& plan, const std::vector<Stage>& stages, const std::vector<std::vector<InputFile>>& inputs,
            ScheduleOptions options);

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

  /// The counters of a job that has succeeded, from committed attempts only.
  [[nodiscard]] Counters totals() const;

 private:
  struct StageState {
    std::optional<TaskTable> tasks;  ///< Set once the stage's input is complete.
    std::uint64_t input_bytes = 0;
    std::vector<Split> splits;
    std::optional<RankIndex> ranks;
    std::uint32_t input_runs = 0;
    std::uint64_t input_digest = 0;
  };

  void open_file_stage(std::uint32_t stage, const std::vector<InputFile>& files);
  void open_shuffle_stage(std::uint32_t stage, const StageState& writer);

  void close_stage(std::uint32_t stage);
  void retry_or_fail(const AttemptId& attempt, Failure failure);
  [[nodiscard]] std::uint32_t partitions_for(ShuffleId shuffle, std::uint64_t bytes) const;
  [[nodiscard]] ShuffleTarget target_for(ShuffleId shuffle, std::uint64_t bytes) const;
  [[nodiscard]] TaskInput input_of(const AttemptId& attempt) const;

  const Plan& plan_;
  const std::vector<Stage>& stages_;
  ScheduleOptions options_;
  std::vector<StageState> states_;
  std::size_t stages_done_ = 0;
  std::uint32_t running_ = 0;
  std::vector<ShuffleId> spent_;
  std::optional<Failure> failure_;
  Tally tally_;  ///< What the coordinator itself counts.
};

}  // namespace mr::detail
