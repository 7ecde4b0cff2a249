#pragma once

#include <boost/dynamic_bitset.hpp>

#include <optional>
#include <set>
#include <vector>

#include "memory/paged_list.hpp"
#include "schedule/orders.hpp"

namespace mr::detail {

/// Which of a stage's tasks wait, run or are done, and which runs next.
class TaskTable {
 public:
  /// What stays of a committed attempt.
  struct Result {
    Tally tally{};
    Counters::Groups counters{};
    std::uint64_t input_digest = 0;
    std::vector<WrittenFile> files{};
  };

  struct Task {
    WorkerId home = 0;
    std::uint32_t attempts = 0;
    std::uint32_t failures = 0;  ///< Those that may be its own fault.
    std::uint32_t losses = 0;    ///< Of workers, while it ran.
    bool is_suspect = false;     ///< It was running when a worker crashed, and now runs alone.
    bool has_lagged = false;
    bool is_done = false;
    // While it is done.
    std::uint32_t committed = 0;
    WorkerId worker = 0;
  };

  /// `homes` has the worker that each of the first tasks had best run on, which is 0 for any.
  TaskTable(std::uint32_t tasks, const std::vector<WorkerId>& homes);

  /// Takes a suspect if it may; else one at home there; else the first. Nullopt if none waits.
  [[nodiscard]] std::optional<std::uint32_t> take_for(WorkerId worker, bool takes_suspects);
  [[nodiscard]] bool has_suspects() const { return !suspects_.empty(); }
  /// Returns the number of the new attempt.
  [[nodiscard]] std::uint32_t start(std::uint32_t task);
  /// Ends an attempt. False if it could not have been committed any more.
  bool stop(const AttemptId& attempt);
  /// Lets the task wait, unless it runs or is done.
  void retry(std::uint32_t task);

  /// Returns the task's other attempts, which have lost.
  [[nodiscard]] std::vector<std::uint32_t> commit(const AttemptId& attempt, WorkerId worker, Result result, Time took);
  /// Lets the task wait, whatever it was doing. Returns the attempts that were running.
  [[nodiscard]] std::vector<std::uint32_t> redo(std::uint32_t task);

  /// True if most tasks are done, none waits, and an attempt that has taken this long is far slower than they were.
  [[nodiscard]] bool is_lagging(Time taken) const;
  /// True if its tasks take so little time that the messages between two of them would leave a slot idle for longer.
  [[nodiscard]] bool has_brief_tasks() const { return commits_ >= 8 && time_of_commits_ < commits_ * Time(4); }
  [[nodiscard]] bool done() const { return done_ == tasks_.size(); }
  [[nodiscard]] bool all_wait() const { return waiting_count_ + suspects_.size() == tasks_.size(); }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(tasks_.size()); }

  [[nodiscard]] Task operator[](std::uint32_t task) const { return tasks_[task]; }
  /// Returns it as it is then.
  template <class Change>
  Task change(std::uint32_t task, Change apply) {
    Task state = tasks_[task];
    apply(state);
    tasks_.set(task, state);
    return state;
  }
  /// The attempts that could still be committed.
  [[nodiscard]] std::vector<std::uint32_t> running(std::uint32_t task) const;
  /// Of a task that is done.
  [[nodiscard]] Result result(std::uint32_t task) const;
  /// The sum of those of the tasks that are done.
  [[nodiscard]] std::uint64_t input_digest() const { return input_digest_; }

 private:
  /// Most built-in counters are 0.
  struct StoredResult {
    std::vector<std::pair<std::uint8_t, std::uint64_t>> tally;
    Counters::Groups counters;
    std::uint64_t input_digest = 0;
    std::vector<WrittenFile> files;
  };

  std::vector<std::uint32_t> stop_all(std::uint32_t task);

  PagedList<Task> tasks_;
  PagedList<StoredResult> results_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> running_;  ///< Tasks and attempts.
  boost::dynamic_bitset<> waiting_;
  std::size_t waiting_count_;
  std::size_t none_waits_before_ = 0;
  std::uint64_t input_digest_ = 0;
  std::set<std::pair<WorkerId, std::uint32_t>> waiting_at_home_;
  std::set<std::uint32_t> suspects_;  ///< They wait too.
  std::size_t done_ = 0;
  std::int64_t commits_ = 0;
  Time time_of_commits_{};
};

}  // namespace mr::detail
