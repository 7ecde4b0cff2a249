#pragma once

#include <optional>
#include <set>
#include <vector>

#include "task/task_spec.hpp"

namespace mr::detail {

/// Decides which task of a stage runs next, and which attempt at it counts.
class TaskTable {
 public:
  TaskTable(std::uint32_t stage, std::uint32_t task_count);

  /// Starts the lowest-numbered waiting task; nullopt if none waits.
  [[nodiscard]] std::optional<AttemptId> start();

  /// False for an attempt that is unknown, superseded or already over: its report has to be ignored.
  [[nodiscard]] bool is_running(const AttemptId& attempt) const;

  /// Makes a running attempt's report the task's one result.
  void commit(AttemptReport report);
  /// Ends a running attempt and lets its task wait for another.
  void retry(const AttemptId& attempt);

  [[nodiscard]] bool done() const { return committed_ == tasks_.size(); }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(tasks_.size()); }

  /// The result of a task, once the stage is done.
  [[nodiscard]] const AttemptReport& result(std::uint32_t task) const { return tasks_.at(task).result.value(); }

 private:
  struct State {
    std::uint32_t attempts = 0;
    bool running = false;
    std::optional<AttemptReport> result;
  };

  std::uint32_t stage_;
  std::vector<State> tasks_;
  std::set<std::uint32_t> waiting_;
  std::size_t committed_ = 0;
};

}  // namespace mr::detail
