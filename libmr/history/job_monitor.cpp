#include "history/job_monitor.hpp"

#include <mr/running_job.hpp>
#include <unistd.h>

#include <csignal>

#include "history/job_text.hpp"
#include "process/console.hpp"

namespace mr {
namespace detail {

JobMonitor::JobMonitor(std::string name, const Options& options)
    : is_quiet_(options.quiet),
      record_{{.id = id_,
               .name = std::move(name),
               .started = std::chrono::duration_cast<std::chrono::milliseconds>(started_.time_since_epoch())}} {
  if (options.history && !options.explain) history_.emplace(id_);
  if (history_ || !is_quiet_) watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

std::chrono::milliseconds JobMonitor::elapsed() const {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_);
}

void JobMonitor::save() {
  with_record([this](const JobRecord& record) {
    if (!history_ || record.status.state != JobState::running) return;
    const Clock::time_point start = Clock::now();
    history_->save(record);
    next_save_ = Clock::now() + std::max<Clock::duration>(std::chrono::milliseconds(500), 200 * (Clock::now() - start));
  });
}

void JobMonitor::end(JobState state, std::string error) {
  with_record([&](JobRecord& record) {
    if (record.status.state != JobState::running) return;
    record.end(state, std::move(error));
    if (shows_bars_) show_footer({});
    if (history_) history_->save(record);
  });
  watcher_.request_stop();
}

void JobMonitor::watch(const std::stop_token& stop) {
  std::condition_variable_any never_told;
  std::unique_lock lock(mutex_);
  while (!never_told.wait_for(lock, stop, std::chrono::milliseconds(200),
                              [&] { return stop.stop_requested() || record_.status.state != JobState::running; })) {
    record_.status.elapsed = elapsed();
    if (!is_quiet_) show_progress();
    check_for_kill();
    if (Clock::now() < next_save_) continue;
    lock.unlock();
    save();
    lock.lock();
  }
}

void JobMonitor::show_progress() {
  if (const std::size_t rows = footer_rows(); rows != 0) {
    show_footer(progress_bars(record_.status, rows));
    shows_bars_ = true;
  } else if (Clock::now() >= next_line_) {
    report(progress_line(record_.status));
    next_line_ = Clock::now() + std::chrono::seconds(30);
  }
}

/// User code that is stuck in this process can only be ended with it.
void JobMonitor::check_for_kill() {
  constexpr std::chrono::seconds kGrace(5);
  if (!killed_ && history_ && history_->is_asked_to_stop()) {
    killed_ = Clock::now();
    cancel();
  } else if (killed_ && Clock::now() - *killed_ > kGrace) {
    killed_ = Clock::time_point::max();
    kill(getpid(), SIGTERM);
  }
}

}  // namespace detail

const std::string& JobHandle::id() const { return monitor_->id(); }

JobStatus JobHandle::status() const {
  return monitor_->with_record([](const detail::JobRecord& record) { return record.status; });
}

Counters JobHandle::counters() const {
  return monitor_->with_record([](const detail::JobRecord& record) { return record.counts.totals; });
}

void JobHandle::cancel() const { monitor_->cancel(); }

}  // namespace mr
