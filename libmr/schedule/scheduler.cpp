#include "schedule/scheduler.hpp"

#include <fmt/core.h>

namespace mr::detail {

Scheduler::Scheduler(const Plan& plan, const Sources& sources, const Options& options, const Capacity& capacity,
                     Datasets& datasets, std::uint32_t job)
    : plan_(plan),
      options_(options),
      datasets_(datasets),
      job_(job),
      shape_(plan, sources, options, capacity, datasets, job),
      graph_(shape_, plan.shuffles.size()),
      tables_(shape_.stages()) {}

std::vector<Order> Scheduler::take_orders(Time now) {
  open_ready_stages();
  while (!failure_ && start_next(now)) {
  }
  start_second_attempts(now);
  // After the starts, so that a lease does not lapse between two tasks.
  orders_.insert(orders_.end(), releases_.begin(), releases_.end());
  releases_.clear();
  return std::exchange(orders_, {});
}

void Scheduler::open_ready_stages() try {
  for (auto next = graph_.ready().begin(); next != graph_.ready().end() && !failure_;) {
    const std::uint32_t stage = *next++;
    if (tables_[stage]) continue;
    const JobShape::Opened opened = shape_.open(stage);
    if (!tables_[stage].emplace(opened.tasks, opened.homes).done()) continue;
    close_stage(stage);
    next = graph_.ready().begin();
  }
} catch (const Error&) {
  fail(current_failure());
}

bool Scheduler::start_next(Time now) {
  const std::optional<WorkerId> free = workers_.least_busy();
  const std::optional<WorkerId> worker = free ? free : workers_.shortest_queue();
  if (!worker) return false;
  for (const std::uint32_t stage : graph_.ready()) {
    // Behind a task of another stage, it might wait long after other slots have become free.
    if (!free && !(tasks(stage).has_brief_tasks() && workers_[*worker].runs_only(stage))) continue;
    const bool takes_suspects = tasks(stage).has_suspects() && workers_[*worker].running.empty() && may_risk_a_crash();
    if (const std::optional<std::uint32_t> task = tasks(stage).take_for(*worker, takes_suspects)) {
      launch({stage, *task}, *worker, now);
      return true;
    }
  }
  return false;
}

void Scheduler::tick(Time now) {
  ++ticks_since_loss_;
  resume_paused();
  check_storage(now);
  if (!options_.speculate) return;
  stragglers_.clear();
  for (const auto& [id, attempt] : running_) {
    if (tasks(id.stage).is_lagging(now - attempt.since)) stragglers_.push_back(id);
  }
}

void Scheduler::start_second_attempts(Time now) {
  for (const AttemptId& id : std::exchange(stragglers_, {})) {
    const TaskTable::Task task = tasks(id.stage)[id.task];
    if (failure_ || tasks(id.stage).running(id.task) != std::vector{id.attempt} || task.has_lagged || task.is_suspect ||
        !graph_.ready().contains(id.stage))
      continue;
    const std::optional<WorkerId> other = workers_.least_busy(running_.at(id).worker);
    if (!other) continue;
    tasks(id.stage).change(id.task, [](TaskTable::Task& state) { state.has_lagged = true; });
    ++tally_[Builtin::SPECULATIVE_ATTEMPTS];
    launch(task_of(id), *other, now);
  }
}

void Scheduler::launch(TaskId task, WorkerId worker, Time now) {
  TaskTable& table = tasks(task.first);
  const AttemptId id{task.first, task.second, table.start(task.second)};
  Start start{worker, {}};
  try {
    start.spec = shape_.spec_for(id);
    start.spec.slots = workers_[worker].slots;
  } catch (...) {
    return fail(current_failure([&] { return fmt::format("comparing keys for stage {}", id.stage + 1); }));
  }
  for (const Fault& fault : options_.shape.faults) {
    if (fault.job == job_ && id == AttemptId{fault.stage - 1, fault.task, 0}) start.spec.faults.push_back(fault);
  }
  running_.emplace(id, Running{worker, now, setbacks_});
  workers_.occupy(worker, id, table[id.task].is_suspect);
  ++tally_[is_map(id.stage) ? Builtin::TOTAL_LAUNCHED_MAPS : Builtin::TOTAL_LAUNCHED_REDUCES];
  orders_.emplace_back(std::move(start));
}

void Scheduler::finish(WorkerId worker, AttemptReport report, Time now) {
  const AttemptId id = report.id;
  const auto found = running_.find(id);
  if (found == running_.end() || found->second.worker != worker) return;
  const Running attempt = running_.extract(found).mapped();
  workers_.vacate(worker, id);
  releases_.push_back({worker, id});
  if (options_.shape.fail_first_attempts && id.attempt == 0 && !report.failure)
    report.failure = {Failure::Kind::transient, "failed on purpose."};
  const bool is_wanted = tasks(id.stage).stop(id) && !failure_;
  if (is_wanted && !report.failure) return commit(attempt, std::move(report), now);
  discard(worker, id);
  if (is_wanted) judge_failure(id, attempt, *report.failure, now);
}

void Scheduler::commit(const Running& attempt, AttemptReport report, Time now) {
  const AttemptId id = report.id;
  TaskTable& table = tasks(id.stage);
  counters_.add(report.counters.groups());
  tally_ += report.tally;
  cancel(task_of(id),
         table.commit(id, attempt.worker,
                      {report.tally, report.counters.groups(), report.input_digest, std::move(report.files)},
                      now - attempt.since));
  workers_.add_output(attempt.worker, id);
  for (const TableUse& use : report.tables) shape_.note_matches(use);
  for (ShuffleOutput& output : report.shuffles) {
    if (shape_.ledger(output.shuffle).commit(id, workers_[attempt.worker].peer, std::move(output.runs)))
      redo_readers(output.shuffle);
  }
  recompute_wanted();
  if (table.done()) close_stage(id.stage);
}

void Scheduler::close_stage(std::uint32_t stage) {
  const TaskTable& table = tasks(stage);
  const std::vector<ShuffleId>& reads = shape_.stage(stage).reads;
  if (!reads.empty() && plan_.shuffles[reads.front()].needs_digest()) {
    if (table.input_digest() != shape_.ledger(reads.front()).digest()) {
      return fail({Failure::Kind::error,
                   fmt::format("stage {}: its tasks disagree on the order of the keys, and would lose records.\n"
                               "The comparator has to be a strict weak order, also for NaN, and the keys of a group "
                               "have to be neighbours in it.",
                               stage + 1)});
    }
  }
  if (options_.max_bad_records != 0 && is_map(stage)) check_bad_records();
  for (const ShuffleId shuffle : graph_.finish(stage)) {
    shape_.ledger(shuffle).free_rank_index();
    if (plan_.shuffles[shuffle].earlier || plan_.shuffles[shuffle].kept) continue;
    // Workers keep all runs to the end, so that a lost one costs its own work and not that of all earlier stages.
    orders_.emplace_back(Spent{shuffle, shape_.ledger(shuffle).key(), !options_.is_distributed()});
  }
  for (const Fault& fault : options_.shape.faults) {
    if (fault.job != job_ || !graph_.all_finished()) continue;
    if (fault.stage - 1 >= tables_.size() || fault.task >= tasks(fault.stage - 1).size())
      fail({Failure::Kind::usage, fmt::format("there is no task {} in stage {} to fault.", fault.task, fault.stage)});
  }
}

/// Each task checks only its own.
void Scheduler::check_bad_records() {
  const std::uint64_t count = tally_[Builtin::MAP_SKIPPED_RECORDS];
  if (count <= options_.max_bad_records) return;
  fail({Failure::Kind::error, fmt::format("there are at least {} bad records, more than --max-bad-records {}.\nRaise "
                                          "it to have them listed, or leave it out to see the first.",
                                          count, options_.max_bad_records)});
}

void Scheduler::cancel(TaskId task, const std::vector<std::uint32_t>& attempts) {
  for (const std::uint32_t attempt : attempts) {
    const AttemptId id{task.first, task.second, attempt};
    ++tally_[is_map(id.stage) ? Builtin::NUM_KILLED_MAPS : Builtin::NUM_KILLED_REDUCES];
    orders_.emplace_back(Cancel{running_.at(id).worker, id});
  }
}

void Scheduler::discard(WorkerId worker, const AttemptId& attempt) {
  Discard order{worker, attempt, {}};
  for (const ShuffleId shuffle : shape_.stage(attempt.stage).shuffles)
    order.shuffles.push_back(shape_.ledger(shuffle).key());
  orders_.emplace_back(std::move(order));
}

void Scheduler::fail(Failure failure) {
  if (failure_) return;
  failure_ = std::move(failure);
  for (const auto& [id, attempt] : running_) orders_.emplace_back(Cancel{attempt.worker, id});
}

Counters Scheduler::totals() const {
  Counters totals = counters_.counters();
  (shape_.tally() += tally_).add_to(totals);
  return totals;
}

void Scheduler::for_each_committed(
    const std::function<void(const AttemptId&, const std::vector<WrittenFile>&)>& visit) const {
  for (std::uint32_t stage = 0; stage < tables_.size(); ++stage) {
    const TaskTable& table = tables_[stage].value();
    for (std::uint32_t task = 0; task < table.size(); ++task)
      visit({stage, task, table[task].committed}, table.result(task).files);
  }
}

}  // namespace mr::detail
