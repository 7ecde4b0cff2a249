#include "schedule/task_table.hpp"

namespace mr::detail {

TaskTable::TaskTable(std::uint32_t stage, std::uint32_t task_count) : stage_(stage), tasks_(task_count) {
  for (std::uint32_t task = 0; task < task_count; ++task) waiting_.insert(waiting_.end(), task);
}

std::optional<AttemptId> TaskTable::start() {
  if (waiting_.empty()) return std::nullopt;
  const std::uint32_t task = waiting_.extract(waiting_.begin()).value();
  tasks_[task].running = true;
  return AttemptId{stage_, task, tasks_[task].attempts++};
}

bool TaskTable::is_running(const AttemptId& attempt) const {
  return attempt.stage == stage_ && attempt.task < tasks_.size() && tasks_[attempt.task].running &&
         attempt.attempt + 1 == tasks_[attempt.task].attempts;
}

void TaskTable::commit(AttemptReport report) {
  State& task = tasks_[report.id.task];
  task.running = false;
  task.result = std::move(report);
  ++committed_;
}

void TaskTable::retry(const AttemptId& attempt) {
  tasks_[attempt.task].running = false;
  waiting_.insert(attempt.task);
}

}  // namespace mr::detail
