#pragma once

#include <mr/history.hpp>

#include <future>
#include <memory>

namespace mr {

namespace detail {
class JobMonitor;
}

/// A job of this process, from Session::start. Any thread may use it, also after its session has ended.
class JobHandle {
 public:
  explicit JobHandle(std::shared_ptr<detail::JobMonitor> monitor) : monitor_(std::move(monitor)) {}

  [[nodiscard]] const std::string& id() const;
  [[nodiscard]] JobStatus status() const;
  /// As mr::job_counters.
  [[nodiscard]] Counters counters() const;
  /// Returns at once. Unless the job is already publishing its output, it leaves none, and throws Cancelled.
  void cancel() const;

 private:
  std::shared_ptr<detail::JobMonitor> monitor_;
};

template <class Outcome>
class RunningJob : public JobHandle {
 public:
  RunningJob(JobHandle handle, std::shared_future<Outcome> outcome)
      : JobHandle(std::move(handle)), outcome_(std::move(outcome)) {}

  /// Returns or throws what Session::run would have.
  Outcome wait() const { return outcome_.get(); }  // NOLINT(modernize-use-nodiscard)
  /// True if the job has ended within that time.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const {
    return outcome_.wait_for(time) == std::future_status::ready;
  }

 private:
  std::shared_future<Outcome> outcome_;
};

}  // namespace mr
