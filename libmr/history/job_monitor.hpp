#pragma once

#include <mr/options.hpp>

#include <condition_variable>
#include <thread>

#include "history/history_folder.hpp"

namespace mr::detail {

/// The latest record of one job, for all who watch it: this process, the terminal and the history. It also passes a
/// wish to cancel the other way. Thread-safe.
class JobMonitor {
 public:
  /// Gives the job its id.
  JobMonitor(std::string name, const Options& options);
  JobMonitor(const JobMonitor&) = delete;
  JobMonitor& operator=(const JobMonitor&) = delete;

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] std::chrono::milliseconds elapsed() const;

  /// Calls `use` with the record, which nobody else touches meanwhile.
  template <class Use>
  auto with_record(Use use) {
    const std::scoped_lock lock(mutex_);
    if (record_.status.state == JobState::running) record_.status.elapsed = elapsed();
    return use(record_);
  }

  /// Puts it in the history at once. Otherwise a job that is over in a moment is written just once.
  void save();
  /// The first call counts.
  void end(JobState state, std::string error = {});

  void cancel() { pulse.cancel(); }
  [[nodiscard]] bool is_cancelled() const { return pulse.is_cancelled(); }

  Pulse pulse;  ///< For the driver's own waits.

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);
  void show_progress();
  void check_for_kill();

  const std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  const Clock::time_point start_ = Clock::now();
  const std::string id_ = new_job_id(started_);
  const bool is_quiet_;

  std::mutex mutex_;
  JobRecord record_;
  std::optional<HistoryEntry> history_;
  Clock::time_point next_save_ = start_;
  Clock::time_point next_line_ = start_ + std::chrono::seconds(10);
  std::optional<Clock::time_point> killed_;
  bool shows_bars_ = false;

  std::jthread watcher_;  ///< Last, so that it ends first.
};

}  // namespace mr::detail
