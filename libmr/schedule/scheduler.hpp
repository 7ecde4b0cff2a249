#pragma once

#include "counters/counter_totals.hpp"
#include "schedule/job_shape.hpp"
#include "schedule/stage_graph.hpp"
#include "schedule/task_table.hpp"
#include "schedule/worker_table.hpp"

namespace mr::detail {

/// How a worker was lost.
struct Loss {
  bool is_crash = false;    ///< Its process ended, perhaps through one of its tasks.
  std::string cause;        ///< A sentence, and any last words of the process.
  bool is_of_disk = false;  ///< Another worker on its host would fare no better for a while.
};

/// All of the coordinator's decisions: what runs where, which attempt counts, and what is redone after a failure.
/// Does no I/O and reads no clock: equal calls give equal answers.
class Scheduler {
 public:
  /// How often a task may fail, or crash its worker.
  static constexpr std::uint32_t kMaxFailures = 4;

  /// `job` is its number in the session, from 1. Throws Error if it reads a dataset of another session.
  Scheduler(const Plan& plan, const Sources& sources, const Options& options, const Capacity& capacity,
            Datasets& datasets, std::uint32_t job);

  /// Also changes the slots of one that is known.
  void add_worker(const Peer& peer, std::string name, std::uint32_t slots) {
    workers_.add(peer, std::move(name), slots);
  }
  /// Nothing that it says later counts.
  void lose_worker(WorkerId worker, const Loss& loss);
  /// A report on an attempt that is not running on that worker is ignored.
  void finish(WorkerId worker, AttemptReport report, Time now);
  /// For a fetch that failed outside of an attempt. The reader is 0 for the driver.
  void fail_fetch(WorkerId reader, const Failure& failure, Time now);
  /// Due a few times a second. Looks for stragglers, and lets tasks try again whose fetches failed.
  void tick(Time now);
  /// Fails the job, unless it has failed already. No more attempts start.
  void fail(Failure failure);

  /// Starts all that can start, and returns what is to be done since the last call, in that order.
  [[nodiscard]] std::vector<Order> take_orders(Time now);

  /// In one process, that waits for all attempts to end. A loss can make a job that was over go on.
  [[nodiscard]] bool over() const {
    return (failure_ || graph_.all_finished()) && (options_.is_distributed() || running_.empty());
  }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] JobShape& shape() { return shape_; }

  /// From committed attempts only.
  [[nodiscard]] Counters totals() const;

  /// Of a job that has succeeded: each attempt that counts with its files, in upstream order.
  void for_each_committed(const std::function<void(const AttemptId&, const std::vector<WrittenFile>&)>& visit) const;

 private:
  struct Running {
    WorkerId worker;
    Time since;
    std::uint64_t setbacks;  ///< When it started.
  };

  [[nodiscard]] TaskTable& tasks(std::uint32_t stage) { return tables_[stage].value(); }
  [[nodiscard]] bool is_map(std::uint32_t stage) const { return shape_.stage(stage).reads.empty(); }

  // The way forward, in scheduler.cpp.
  void open_ready_stages();
  [[nodiscard]] bool start_next(Time now);
  void start_second_attempts(Time now);
  void launch(TaskId task, WorkerId worker, Time now);
  void commit(const Running& attempt, AttemptReport report, Time now);
  void close_stage(std::uint32_t stage);
  void check_bad_records();
  void cancel(TaskId task, const std::vector<std::uint32_t>& attempts);
  void discard(WorkerId worker, const AttemptId& attempt);

  // Setbacks, in recovery.cpp.
  void judge_failure(const AttemptId& id, const Running& attempt, const Failure& failure, Time now);
  void judge_loss(const AttemptId& id, const std::string& worker, const Loss& loss);
  /// Adds the stage, the task and the worker to the message.
  [[nodiscard]] Failure placed(const AttemptId& id, const std::string& worker, Failure failure,
                               const std::string& remark = {}) const;
  void check_storage(Time now);
  void dismiss(WorkerId worker, const std::string& reason, bool is_cut_off);
  [[nodiscard]] bool may_risk_a_crash() const;
  void resume_paused();
  void redo(TaskId task);
  void redo_readers(ShuffleId shuffle);
  void recompute_wanted();

  const Plan& plan_;
  const Options& options_;
  const Datasets& datasets_;
  const std::uint32_t job_;
  JobShape shape_;
  StageGraph graph_;
  WorkerTable workers_;
  std::vector<std::optional<TaskTable>> tables_;  ///< By stage, once it is open.
  std::map<AttemptId, Running> running_;

  /// Counts the times that stored runs were lost or withdrawn. A fetch that fails across one is nobody's fault.
  std::uint64_t setbacks_ = 0;
  std::uint32_t ticks_since_loss_ = 0;
  std::set<ShuffleId> to_check_;  ///< Shuffles that may be wanted and incomplete.
  std::vector<TaskId> paused_;
  std::vector<AttemptId> stragglers_;
  std::optional<Failure> storage_failure_;
  std::optional<Time> all_barred_since_;

  std::vector<Order> orders_;
  std::vector<Release> releases_;
  std::optional<Failure> failure_;
  Tally tally_;  ///< Of the committed attempts, and what the coordinator itself counts.
  CounterTotals counters_;
};

}  // namespace mr::detail
