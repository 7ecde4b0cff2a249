// The scheduler's answers to failed attempts and lost workers.
#include <fmt/core.h>

#include "schedule/scheduler.hpp"

namespace mr::detail {

void Scheduler::judge_failure(const AttemptId& id, const Running& attempt, const Failure& failure, Time now) {
  using Kind = Failure::Kind;
  ++tally_[is_map(id.stage) ? Builtin::NUM_FAILED_MAPS : Builtin::NUM_FAILED_REDUCES];
  TaskTable& table = tasks(id.stage);
  const std::string worker = workers_[attempt.worker].name;
  const bool is_of_fetch = failure.kind == Kind::unreachable || failure.kind == Kind::damaged;
  if (failure.kind != Kind::transient && !((is_of_fetch || failure.kind == Kind::storage) && options_.is_distributed()))
    return fail(placed(id, worker, failure));
  if (is_of_fetch && attempt.setbacks != setbacks_) return table.retry(id.task);
  if (failure.kind == Kind::unreachable) {
    paused_.push_back(task_of(id));
    return fail_fetch(attempt.worker, failure, now);
  }
  if (failure.kind == Kind::storage) {
    workers_.bar(attempt.worker);
    storage_failure_ = placed(id, worker, failure, ", and no other worker is left to try");
  } else if (shape_.reads_stream(task_of(id))) {
    return fail(placed(id, worker, failure, ", whose pipe cannot be read again"));
  } else if (table.change(id.task, [](TaskTable::Task& task) { ++task.failures; }).failures >= kMaxFailures) {
    return fail(placed(id, worker, failure, fmt::format(", tried {} times", kMaxFailures)));
  }
  table.retry(id.task);
  if (failure.kind == Kind::damaged) fail_fetch(attempt.worker, failure, now);
}

void Scheduler::fail_fetch(WorkerId reader, const Failure& failure, Time now) {
  const WorkerId holder = failure.culprit;
  if (holder == 0 || !options_.is_distributed()) return fail(failure);
  if (!workers_.contains(holder) || (reader != 0 && !workers_.contains(reader))) return;
  if (failure.kind == Failure::Kind::damaged) return dismiss(holder, failure.message, false);
  const WorkerId near_end = reader == 0 ? holder : reader;
  std::optional<WorkerId> guilty = workers_.blame(near_end, holder, now);
  if (!guilty) return;
  // What only one worker has of a cached dataset cannot be made again.
  const WorkerId other = guilty == holder ? near_end : holder;
  if (datasets_.depend_on(*guilty) && !datasets_.depend_on(other)) guilty = other;
  dismiss(*guilty,
          fmt::format("{} cannot fetch from {}: {}", reader == 0 ? "the driver" : workers_[reader].name,
                      workers_[holder].name, failure.message),
          true);
}

Failure Scheduler::placed(const AttemptId& id, const std::string& worker, Failure failure,
                          const std::string& remark) const {
  if (failure.kind != Failure::Kind::usage) {
    failure.message +=
        fmt::format("\n(stage {}: {}; {} task {}{}{})", id.stage + 1, shape_.stage(id.stage).name,
                    is_map(id.stage) ? "map" : "reduce", id.task, worker.empty() ? "" : " on " + worker, remark);
  }
  return failure;
}

void Scheduler::dismiss(WorkerId worker, const std::string& reason, bool is_cut_off) {
  orders_.emplace_back(Dismiss{worker, reason, is_cut_off});
  lose_worker(worker, {false, reason});
}

void Scheduler::lose_worker(WorkerId worker, const Loss& loss) {
  ++setbacks_;
  if (!workers_.contains(worker)) return;
  ++tally_[Builtin::LOST_WORKERS];
  ticks_since_loss_ = 0;
  const WorkerTable::Worker lost = workers_.remove(worker);
  for (const AttemptId& id : lost.running) {
    running_.erase(id);
    releases_.push_back({worker, id});
    discard(worker, id);
  }
  for (const AttemptId& id : lost.running) {
    if (tasks(id.stage).stop(id)) judge_loss(id, lost.name, loss);
  }
  for (const AttemptId id : lost.outputs) {
    if (const TaskTable::Task task = tasks(id.stage)[id.task]; !task.is_done || task.committed != id.attempt) continue;
    for (const ShuffleId shuffle : shape_.stage(id.stage).shuffles) {
      shape_.ledger(shuffle).lose(task_of(id));
      to_check_.insert(shuffle);
    }
  }
  recompute_wanted();
  resume_paused();
}

/// A worker that was just lost may be back in a moment, with room.
void Scheduler::check_storage(Time now) {
  constexpr Time kPatience = std::chrono::seconds(2);
  if (!workers_.all_barred() || graph_.all_finished()) {
    all_barred_since_.reset();
  } else if (!all_barred_since_) {
    all_barred_since_ = now;
  } else if (now - *all_barred_since_ >= kPatience) {
    fail(storage_failure_.value());
  }
}

void Scheduler::judge_loss(const AttemptId& id, const std::string& worker, const Loss& loss) {
  // A task can also bring down a whole host, or freeze its worker.
  constexpr std::uint32_t kMaxLosses = 16;
  ++tally_[is_map(id.stage) ? Builtin::NUM_KILLED_MAPS : Builtin::NUM_KILLED_REDUCES];
  // The first crash may be another task's doing. From then on it runs alone, and only such a crash can be the last.
  const bool was_suspect = tasks(id.stage)[id.task].is_suspect;
  const TaskTable::Task task = tasks(id.stage).change(id.task, [&](TaskTable::Task& state) {
    state.is_suspect = was_suspect || loss.is_crash;
    state.failures += loss.is_crash ? 1 : 0;
    ++state.losses;
  });
  const bool is_guilty = loss.is_crash && task.failures >= kMaxFailures && was_suspect;
  if (task.losses < kMaxLosses && !is_guilty) return tasks(id.stage).retry(id.task);
  fail(placed(id, worker,
              {Failure::Kind::error,
               fmt::format("the task that reads {} {}. The last time:\n{}", shape_.describe_input(task_of(id)),
                           is_guilty ? "keeps crashing its worker" : "keeps losing its worker", loss.cause)},
              fmt::format(", tried {} times", is_guilty ? task.failures : task.losses)));
}

/// Not while a cached dataset has a single copy, and a second is on its way or a worker for it may be.
bool Scheduler::may_risk_a_crash() const {
  constexpr std::uint32_t kTicksForARestart = 20;
  return !datasets_.depend_on() || (datasets_.are_safe() && ticks_since_loss_ > kTicksForARestart);
}

void Scheduler::resume_paused() {
  for (const auto& [stage, task] : std::exchange(paused_, {})) tasks(stage).retry(task);
}

void Scheduler::redo(TaskId task) {
  TaskTable& table = tasks(task.first);
  if (const TaskTable::Task state = table[task.second]; state.is_done) {
    const TaskTable::Result result = table.result(task.second);
    tally_ -= result.tally;
    counters_.remove(result.counters);
    ++tally_[Builtin::RECOMPUTED_TASKS];
    discard(state.worker, {task.first, task.second, state.committed});
    for (const ShuffleId shuffle : shape_.stage(task.first).shuffles) shape_.ledger(shuffle).lose(task);
  }
  cancel(task, table.redo(task.second));
  for (const ShuffleId wanted : graph_.resume(task.first)) to_check_.insert(wanted);
}

/// A rerun wrote other records than the run that was lost, so nothing that read those may count. What they wrote will
/// differ in its turn.
void Scheduler::redo_readers(ShuffleId shuffle) {
  ++setbacks_;
  shape_.forget_matches(shuffle);
  for (const std::uint32_t stage : graph_.readers(shuffle)) {
    if (!tables_[stage] || tasks(stage).all_wait()) continue;
    for (std::uint32_t task = 0; task < tasks(stage).size(); ++task) redo({stage, task});
  }
}

/// Lost runs are made again only once somebody needs them.
void Scheduler::recompute_wanted() {
  while (!to_check_.empty()) {
    const ShuffleId shuffle = to_check_.extract(to_check_.begin()).value();
    if (!graph_.has_reader(shuffle) && !plan_.shuffles[shuffle].kept) continue;
    for (const TaskId& task : shape_.ledger(shuffle).lost_tasks()) {
      if (tasks(task.first)[task.second].is_done) redo(task);
    }
  }
}

}  // namespace mr::detail
