#include "schedule/task_table.hpp"

namespace mr::detail {

TaskTable::TaskTable(std::uint32_t tasks, const std::vector<WorkerId>& homes) : waiting_(tasks), waiting_count_(tasks) {
  waiting_.set();
  for (const WorkerId home : std::span(homes).first(std::min<std::size_t>(homes.size(), tasks))) {
    if (home != 0) waiting_at_home_.emplace(home, size());
    tasks_.push_back({home});
  }
  tasks_.grow_to(tasks);
}

std::optional<std::uint32_t> TaskTable::take_for(WorkerId worker, bool takes_suspects) {
  if (takes_suspects && !suspects_.empty()) return suspects_.extract(suspects_.begin()).value();
  if (waiting_count_ == 0) return std::nullopt;
  if (!waiting_[none_waits_before_]) none_waits_before_ = waiting_.find_next(none_waits_before_);
  const auto own = waiting_at_home_.lower_bound({worker, 0});
  const std::uint32_t task = own != waiting_at_home_.end() && own->first == worker
                                 ? own->second
                                 : static_cast<std::uint32_t>(none_waits_before_);
  waiting_.reset(task);
  --waiting_count_;
  waiting_at_home_.erase({tasks_[task].home, task});
  return task;
}

std::uint32_t TaskTable::start(std::uint32_t task) {
  return running_.emplace(task, change(task, [](Task& state) { ++state.attempts; }).attempts - 1).first->second;
}

bool TaskTable::stop(const AttemptId& attempt) { return running_.erase({attempt.task, attempt.attempt}) != 0; }

std::vector<std::uint32_t> TaskTable::running(std::uint32_t task) const {
  std::vector<std::uint32_t> attempts;
  for (auto next = running_.lower_bound({task, 0}); next != running_.end() && next->first == task; ++next)
    attempts.push_back(next->second);
  return attempts;
}

std::vector<std::uint32_t> TaskTable::stop_all(std::uint32_t task) {
  std::vector<std::uint32_t> attempts = running(task);
  for (const std::uint32_t attempt : attempts) running_.erase({task, attempt});
  return attempts;
}

void TaskTable::retry(std::uint32_t task) {
  const Task state = change(task, [](Task& changed) { changed.has_lagged = false; });
  if (state.is_done || !running(task).empty()) return;
  if (state.is_suspect) {
    suspects_.insert(task);
    return;
  }
  waiting_count_ += waiting_.test_set(task) ? 0U : 1U;
  none_waits_before_ = std::min<std::size_t>(none_waits_before_, task);
  if (state.home != 0) waiting_at_home_.emplace(state.home, task);
}

std::vector<std::uint32_t> TaskTable::commit(const AttemptId& attempt, WorkerId worker, Result result, Time took) {
  StoredResult stored{{}, std::move(result.counters), result.input_digest, std::move(result.files)};
  for (std::size_t counter = 0; counter < Tally::kSize; ++counter) {
    if (const std::uint64_t count = result.tally.values[counter]) stored.tally.emplace_back(counter, count);
  }
  results_.grow_to(std::size_t{attempt.task} + 1);
  results_.set(attempt.task, stored);
  change(attempt.task, [&](Task& state) {
    state.is_suspect = false;
    state.is_done = true;
    state.committed = attempt.attempt;
    state.worker = worker;
  });
  input_digest_ += stored.input_digest;
  ++done_;
  ++commits_;
  time_of_commits_ += took;
  return stop_all(attempt.task);
}

TaskTable::Result TaskTable::result(std::uint32_t task) const {
  StoredResult stored = results_[task];
  Result whole{{}, std::move(stored.counters), stored.input_digest, std::move(stored.files)};
  for (const auto& [counter, count] : stored.tally) whole.tally.values.at(counter) = count;
  return whole;
}

std::vector<std::uint32_t> TaskTable::redo(std::uint32_t task) {
  if (tasks_[task].is_done) {
    --done_;
    input_digest_ -= results_[task].input_digest;
    change(task, [](Task& state) { state.is_done = false; });
  }
  std::vector<std::uint32_t> stopped = stop_all(task);
  retry(task);
  return stopped;
}

bool TaskTable::is_lagging(Time taken) const {
  constexpr Time kLeastLag = std::chrono::seconds(2);
  if (waiting_count_ != 0 || done_ == 0 || 2 * done_ < tasks_.size()) return false;
  const Time usual = time_of_commits_ / commits_;
  return taken > usual + std::max(usual, kLeastLag);
}

}  // namespace mr::detail
