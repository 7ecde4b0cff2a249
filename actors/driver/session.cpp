#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>
#include <mr/session.hpp>

#include "driver/job_runner.hpp"
#include "history/job_text.hpp"
#include "job_registry.hpp"
#include "options/checked.hpp"
#include "options/machine.hpp"
#include "process/console.hpp"
#include "storage/interrupt.hpp"
#include "storage/scratch_access.hpp"

namespace mr {

using namespace actors;  // NOLINT(google-build-using-namespace)

namespace {

std::string job_name(const Options& options, const std::string& function) {
  if (!options.name.empty()) return options.name;
  return function.empty() || function == "main" || function == program_name() ? program_name()
                                                                              : program_name() + " " + function;
}

void note_plan(JobRecord& record, const Plan& plan) {
  record.status.outputs = plan.outputs;
  for (const auto& [counter, shown] : plan.display_names)
    record.counts.display_names.push_back({counter.first, counter.second, shown});
}

}  // namespace

struct Session::Place {
  /// A job that was cancelled while it waited still keeps the next from starting early.
  ~Place() {
    if (job_before.valid()) job_before.wait();
  }

  std::string function;
  std::shared_ptr<JobMonitor> monitor;
  std::shared_future<void> job_before{};
  std::promise<void> ended{};  ///< Broken, and so ready, when the place goes.
};

struct Session::State {
  explicit State(Options given) : options(checked(std::move(given))) {
    set_scratch_directory(boost::filesystem::absolute(options.scratch.value()).string());
  }

  Result run(Place& place, PlanBuilder builder, std::string arguments) try {
    JobMonitor& monitor = *place.monitor;
    while (place.job_before.valid() && !monitor.is_cancelled() &&
           place.job_before.wait_for(Time(50)) != std::future_status::ready) {
    }
    if (monitor.is_cancelled()) throw Cancelled();
    const auto start = std::chrono::steady_clock::now();
    planning_thread = std::this_thread::get_id();
    const BuiltJob job(std::move(builder), {place.function, std::move(arguments), options.paths, options.settings},
                       config);
    monitor.with_record([&](JobRecord& record) { note_plan(record, job.plan()); });
    Result result{monitor.id(), runner.run(job, monitor)};
    result.elapsed = std::chrono::steady_clock::now() - start;
    if (!options.quiet) sum_up(job.plan(), monitor, result.counters);
    return result;
  } catch (const boost::filesystem::filesystem_error& error) {
    throw Error(fmt::format("{}: {}.", error.path1().string(), error.code().message()));
  }

  void sum_up(const Plan& plan, JobMonitor& monitor, const Counters& counters) try {
    // A job that writes no files is a step of a driver program, which speaks for itself.
    if (plan.outputs.empty())
      return report(monitor.with_record([](const JobRecord& record) { return notes_of(record.status); }));
    if (const std::int64_t skipped = counters.get(Builtin::MAP_SKIPPED_RECORDS); skipped != 0)
      report(fmt::format("Note: skipped {} bad records, which are listed in {}/{}.\n", skipped, plan.outputs.front(),
                         kRejectsFolder));
    report(monitor.with_record([](const JobRecord& record) { return summary_of(record, Length::one_screen); }));
    any_summary = true;
  } catch (const std::bad_alloc&) {
    // The job has succeeded all the same.
  }

  struct Started {
    JobHandle handle;
    std::future<void> thread;  ///< Waits as it goes.
  };

  const Options options;
  const Config config{options.settings};
  const int exceptions_at_start = std::uncaught_exceptions();
  std::atomic<std::thread::id> planning_thread;
  std::mutex queue_mutex;
  std::shared_future<void> last_job;
  std::list<Started> started;
  bool any_summary = false;
  JobRunner runner{options};
};

Session::Session(Options options) {
  reserve_standard_descriptors();
  fit_into_address_space();
  state_ = std::make_unique<State>(std::move(options));
}

Session::~Session() {
  for (const State::Started& job : state_->started) {
    if (std::uncaught_exceptions() > state_->exceptions_at_start) job.handle.cancel();
  }
  state_->started.clear();
  if (!state_->any_summary) return;
  for (const std::string& name : state_->config.unread())
    report(fmt::format("Note: the job never read -D {}.\n", name));
}

Session::Turn Session::enlist(JobAddress function) {
  const std::string name = registered_name(function);
  if (state_->planning_thread == std::this_thread::get_id())
    throw UsageError("a job function cannot run another job.\nRun that first, and pass its result as an argument.");
  Turn turn = std::make_shared<Place>();
  turn->function = name;
  turn->monitor = std::make_shared<JobMonitor>(job_name(state_->options, name), state_->options);
  const std::scoped_lock lock(state_->queue_mutex);
  turn->job_before = std::exchange(state_->last_job, turn->ended.get_future());
  return turn;
}

JobHandle Session::run_on_own_thread(Turn turn, std::function<void(const Turn&)> work) {
  turn->monitor->save();
  JobHandle handle(turn->monitor);
  const std::scoped_lock lock(state_->queue_mutex);
  state_->started.remove_if(
      [](const State::Started& job) { return job.thread.wait_for(Time{}) == std::future_status::ready; });
  state_->started.push_back(
      {handle, std::async(std::launch::async, [turn = std::move(turn), work = std::move(work)]() mutable {
         std::exchange(work, {})(std::exchange(turn, {}));
       })});
  return handle;
}

Result Session::build_and_run(Place& place, PlanBuilder builder, std::string arguments) {
  JobMonitor& monitor = *place.monitor;
  const InterruptGuard on_signal([&monitor] {
    monitor.cancel();
    monitor.end(JobState::cancelled, "its driver was interrupted.");
  });
  const auto end_planning = [](State* state) {
    std::thread::id own = std::this_thread::get_id();
    state->planning_thread.compare_exchange_strong(own, {});
  };
  const std::unique_ptr<State, decltype(end_planning)> planning(state_.get());
  try {
    return state_->run(place, std::move(builder), std::move(arguments));
  } catch (...) {
    if (monitor.is_cancelled()) monitor.end(JobState::cancelled);
    if (monitor.with_record([](const JobRecord& record) { return record.status.state == JobState::cancelled; }))
      throw Cancelled();
    monitor.end(JobState::failed, current_failure().message);
    const bool has_logs = monitor.with_record([](const JobRecord& record) {
      return std::ranges::any_of(record.details.attempts,
                                 [](const AttemptRecord& attempt) { return !attempt.log.empty(); });
    });
    if (has_logs && state_->options.history && !state_->options.quiet)
      report(fmt::format("Note: `mr job logs {}` shows what the tasks logged.\n", monitor.id()));
    throw;
  }
}

const Config& Session::config() const { return state_->config; }

}  // namespace mr
