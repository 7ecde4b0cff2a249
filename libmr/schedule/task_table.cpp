#include "schedule/task_table.hpp"

namespace mr::detail {

TaskTable::TaskTable(const std::vector<WorkerId>& homes) {
  tasks_.reserve(homes.size());
  for (const WorkerId home : homes) {
    tasks_.push_back({home});
    retry(size() - 1);
  }
}

std::optional<std::uint32_t> TaskTable::take_for(WorkerId worker, bool takes_suspects) {
  if (takes_suspects && !suspects_.empty()) return suspects_.extract(suspects_.begin()).value();
  if (waiting_.empty()) return std::nullopt;
  const auto own = waiting_at_home_.lower_bound({worker, 0});
  const std::uint32_t task = own != waiting_at_home_.end() && own->first == worker ? own->second : *waiting_.begin();
  waiting_.erase(task);
  waiting_at_home_.erase({tasks_[task].home, task});
  return task;
}

std::uint32_t TaskTable::start(std::uint32_t task) {
  return tasks_[task].running.emplace_back(tasks_[task].attempts++);
}

bool TaskTable::stop(const AttemptId& attempt) {
  return std::erase(tasks_[attempt.task].running, attempt.attempt) != 0;
}

void TaskTable::retry(std::uint32_t task) {
  Task& state = tasks_[task];
  state.has_lagged = false;
  if (state.result || !state.running.empty()) return;
  (state.is_suspect ? suspects_ : waiting_).insert(task);
  if (state.home != 0 && !state.is_suspect) waiting_at_home_.emplace(state.home, task);
}

std::vector<std::uint32_t> TaskTable::commit(std::uint32_t task, Result result, Time took) {
  tasks_[task].result = std::move(result);
  tasks_[task].is_suspect = false;
  ++done_;
  ++commits_;
  time_of_commits_ += took;
  return std::exchange(tasks_[task].running, {});
}

std::vector<std::uint32_t> TaskTable::redo(std::uint32_t task) {
  if (std::exchange(tasks_[task].result, std::nullopt)) --done_;
  std::vector<std::uint32_t> stopped = std::exchange(tasks_[task].running, {});
  retry(task);
  return stopped;
}

bool TaskTable::is_lagging(Time taken) const {
  constexpr Time kLeastLag = std::chrono::seconds(2);
  if (!waiting_.empty() || done_ == 0 || 2 * done_ < tasks_.size()) return false;
  const Time usual = time_of_commits_ / commits_;
  return taken > usual + std::max(usual, kLeastLag);
}

}  // namespace mr::detail
