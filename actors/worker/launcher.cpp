#include "worker/launcher.hpp"

#include "worker/copier.hpp"
#include "worker/last_words.hpp"
#include "worker/task_actor.hpp"

namespace mr::actors {
namespace {

class Launcher {
 public:
  Launcher(Self& self, Worker& worker, const Address& driver, const FindJob& find_job)
      : self_(self), worker_(worker), driver_(driver), find_job_(find_job) {}

  void run() {
    while (true) {
      std::optional<Envelope> envelope = running_.empty() ? self_.receive() : self_.receive_within(kWatchInterval);
      watch_attempts();
      if (!envelope) continue;
      if (envelope->is<Stop>() || envelope->is<Disconnected>()) return;
      handle(*envelope);
    }
  }

 private:
  static constexpr Time kWatchInterval{100};

  /// Shared with the attempt's actor.
  struct Watched {
    Pulse pulse;
    std::atomic<pthread_t> thread{};
  };
  struct Running {
    AttemptId id;
    std::shared_ptr<Watched> watched;
    bool is_of_this_job = true;
    Time silence{};
  };

  void handle(const Envelope& envelope) {
    std::visit(Overloaded{
                   [&](const JobSpec& spec) { begin_job(spec); },
                   [&](const TaskSpec& spec) { launch(spec); },
                   [&](const AttemptReport& /*report*/) {
                     if (running_.extract(envelope.sender.id).mapped().is_of_this_job)
                       self_.send(driver_, envelope.frame);
                   },
                   [&](const Progress& /*progress*/) {
                     if (running_.at(envelope.sender.id).is_of_this_job) self_.send(driver_, envelope.frame);
                   },
                   [&](const Cancel& cancel) {
                     for (const auto& [actor, attempt] : running_) {
                       if (attempt.id == cancel.attempt) attempt.watched->pulse.cancel();
                     }
                   },
                   [&](const Discard& /*discard*/) { self_.send(worker_.shuffle, envelope.frame); },
                   [&](const Spent& spent) {
                     if (job_) job_->tables.drop(spent.shuffle);
                     if (spent.drop_runs) self_.send(worker_.shuffle, envelope.frame);
                   },
                   [&](const CopyRuns& order) { copy(order); },
                   [&](const EndJob& /*end*/) {
                     end_job();
                     self_.send(worker_.shuffle, envelope.frame);
                   },
                   [](const auto& /*other*/) { throw Error("a worker got a message that is not meant for it."); },
               },
               envelope.message);
  }

  void begin_job(const JobSpec& spec) try {
    std::shared_ptr<const BuiltJob> built = find_job_(spec);
    JobEnvironment environment{built->config(),      {},      spec.check_views,      spec.compression,
                               spec.max_bad_records, spec.id, worker_.setup.scratch, worker_.limits.max_record};
    for (const auto& [name, content] : spec.side_files)
      environment.side_files[name] = SideCache::path_of(worker_.setup.scratch, content);
    job_ = std::make_shared<WorkerJob>(std::move(built), std::move(environment));
    self_.send(driver_, JobAnswer{spec.number});
  } catch (...) {
    self_.send(driver_, JobAnswer{spec.number, current_failure()});
  }

  void end_job() {
    job_.reset();
    for (auto& [actor, attempt] : running_) {
      attempt.is_of_this_job = false;
      attempt.watched->pulse.cancel();
    }
  }

  void launch(const TaskSpec& spec) try {
    const auto watched = std::make_shared<Watched>();
    const Address actor =
        self_.spawn([spec, watched, job = job_, &worker = worker_, launcher = self_.address()](Self& self) {
          watched->thread = pthread_self();
          const SpareStack for_crashes;
          self.send(launcher, run_mapper_or_reducer(self, launcher, spec, worker, *job, watched->pulse));
        });
    running_.emplace(actor.id, Running{spec.id, watched});
  } catch (...) {
    self_.send(driver_, AttemptReport{spec.id, current_failure()});
  }

  void copy(const CopyRuns& order) try {
    self_.spawn([order, &worker = worker_, driver = driver_](Self& self) {
      self.send(driver, run_copier(self, order, worker));
    });
  } catch (...) {
    self_.send(driver_, CopyEnded{order.ticket, current_failure()});
  }

  /// Counts its own rounds, not time, so that a job that was suspended as a whole can go on.
  void watch_attempts() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_watch_ < kWatchInterval) return;
    last_watch_ = now;
    for (auto& [actor, attempt] : running_) {
      attempt.silence = attempt.watched->pulse.take_beat() ? Time{} : attempt.silence + kWatchInterval;
      if (worker_.is_distributed && attempt.silence > worker_.setup.task_timeout)
        die_of_stuck(attempt.watched->thread, worker_.setup.task_timeout);
    }
  }

  Self& self_;
  Worker& worker_;
  const Address& driver_;
  const FindJob& find_job_;
  std::shared_ptr<WorkerJob> job_;
  std::map<std::uint64_t, Running> running_;  ///< By actor.
  std::chrono::steady_clock::time_point last_watch_;
};

}  // namespace

void run_launcher(Self& self, Worker& worker, const Address& driver, const FindJob& find_job) {
  Launcher(self, worker, driver, find_job).run();
}

}  // namespace mr::actors
