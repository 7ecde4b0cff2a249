#include "worker/launcher.hpp"

#include <fmt/core.h>

#include <thread>

#include "storage/scratch_access.hpp"
#include "worker/copier.hpp"
#include "worker/last_words.hpp"
#include "worker/task_actor.hpp"

namespace mr::actors {
namespace {

class Launcher {
 public:
  Launcher(Self& self, Worker& worker, const Address& driver, const FindJob& find_job)
      : self_(self), worker_(worker), driver_(driver), find_job_(find_job) {}

  void run(const Intercept& intercept) {
    while (true) {
      std::optional<Envelope> envelope =
          running_.empty() && !worker_.is_distributed ? self_.receive() : self_.receive_within(kWatchInterval);
      watch();
      if (disk_silence_ > worker_.setup.task_timeout / 2) return give_up_disk();
      if (!envelope || (intercept && intercept(*envelope))) continue;
      if (envelope->is<Stop>() || envelope->is<Disconnected>()) return;
      handle(*envelope);
      launch_queued();
    }
  }

 private:
  static constexpr Time kWatchInterval{100};

  /// Shared with the attempt's actor.
  struct Watched {
    Pulse pulse;
    std::atomic<pthread_t> thread{};
  };
  struct Queued {
    TaskSpec spec;
    std::shared_ptr<Watched> watched = std::make_shared<Watched>();
  };

  struct Running {
    AttemptId id;
    std::shared_ptr<Watched> watched;
    bool is_of_this_job = true;
    Time silence{};
  };

  void handle(const Envelope& envelope) {
    if (!envelope.is<AttemptReport>() && !envelope.is<Progress>()) return obey(envelope);
    const Running& attempt = running_.at(envelope.sender.id);
    const bool fits = !worker_.is_distributed || envelope.frame.message.size() <= Channel::kMaxMessageBytes;
    if (attempt.is_of_this_job && fits) self_.send(driver_, envelope.frame);
    if (attempt.is_of_this_job && !fits && envelope.is<AttemptReport>()) {
      self_.send(
          driver_,
          AttemptReport{attempt.id,
                        Failure{Failure::Kind::error,
                                fmt::format("the task's counters and the names of its files take {} MiB, and may take "
                                            "{}.\nCount by key with reduce_by_key instead.",
                                            envelope.frame.message.size() >> 20, Channel::kMaxMessageBytes >> 20)}});
    }
    if (envelope.is<AttemptReport>()) running_.erase(envelope.sender.id);
  }

  void obey(const Envelope& envelope) {
    std::visit(Overloaded{
                   [&](const JobSpec& spec) { begin_job(spec); },
                   [&](TaskSpec& spec) { queued_.push_back({std::move(spec)}); },
                   [&](const Cancel& cancel) {
                     for (const auto& [actor, attempt] : running_) {
                       if (attempt.id == cancel.attempt) attempt.watched->pulse.cancel();
                     }
                     for (const Queued& attempt : queued_) {
                       if (attempt.spec.id == cancel.attempt) attempt.watched->pulse.cancel();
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
               envelope.message());
  }

  void begin_job(const JobSpec& spec) try {
    std::shared_ptr<const BuiltJob> built = find_job_(spec);
    JobEnvironment environment{built->config(),      {},      spec.check_views,      spec.compression,
                               spec.max_bad_records, spec.id, worker_.setup.scratch, worker_.limits.max_record,
                               make_counter_names()};
    for (const auto& [name, content] : spec.side_files)
      environment.side_files[name] = SideCache::path_of(worker_.setup.scratch, content);
    job_ = std::make_shared<WorkerJob>(std::move(built), std::move(environment));
    self_.send(driver_, JobAnswer{spec.number});
  } catch (...) {
    self_.send(driver_, JobAnswer{spec.number, current_failure()});
  }

  void end_job() {
    job_.reset();
    queued_.clear();
    for (auto& [actor, attempt] : running_) {
      attempt.is_of_this_job = false;
      attempt.watched->pulse.cancel();
    }
  }

  void launch_queued() {
    const auto is_of_this_job = [](const auto& entry) { return entry.second.is_of_this_job; };
    for (; !queued_.empty() && std::ranges::count_if(running_, is_of_this_job) < queued_.front().spec.slots;
         queued_.pop_front())
      launch(std::move(queued_.front()));
  }

  void launch(Queued attempt) {
    const Running running{attempt.spec.id, attempt.watched};
    try {
      const Address actor = self_.spawn([attempt = std::move(attempt), job = job_, &worker = worker_,
                                         launcher = self_.address()](Self& self) {
        attempt.watched->thread = pthread_self();
        std::optional<SpareStack> for_crashes;
        if (worker.is_distributed) for_crashes.emplace();
        self.send(launcher, run_mapper_or_reducer(self, launcher, attempt.spec, worker, *job, attempt.watched->pulse));
      });
      running_.emplace(actor.id, running);
    } catch (...) {
      self_.send(driver_, AttemptReport{running.id, current_failure()});
    }
  }

  void copy(const CopyRuns& order) try {
    self_.spawn([order, &worker = worker_, driver = driver_](Self& self) {
      self.send(driver, run_copier(self, order, worker));
    });
  } catch (...) {
    self_.send(driver_, CopyEnded{order.ticket, current_failure()});
  }

  /// Counts its own rounds, not time, so that a job that was suspended as a whole can go on.
  void watch() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_watch_ < kWatchInterval) return;
    last_watch_ = now;
    const std::optional<std::uint64_t> access = worker_.is_distributed ? ScratchAccess::oldest() : std::nullopt;
    disk_silence_ = std::exchange(oldest_access_, access) == access && access ? disk_silence_ + kWatchInterval : Time{};
    for (auto& [actor, attempt] : running_) {
      attempt.silence = attempt.watched->pulse.take_beat() ? Time{} : attempt.silence + kWatchInterval;
      if (worker_.is_distributed && attempt.silence > worker_.setup.task_timeout)
        die_of_stuck(attempt.watched->thread, worker_.setup.task_timeout);
    }
  }

  /// Sooner than those who wait for its runs are taken for stuck.
  void give_up_disk() const {
    self_.send(driver_, Loss{false,
                             fmt::format("its scratch disk {} has not answered for half of --task-timeout.",
                                         worker_.setup.scratch),
                             true});
    // Time for that to go out.
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }

  Self& self_;
  Worker& worker_;
  const Address& driver_;
  const FindJob& find_job_;
  std::shared_ptr<WorkerJob> job_;
  std::deque<Queued> queued_;
  std::map<std::uint64_t, Running> running_;  ///< By actor.
  std::chrono::steady_clock::time_point last_watch_;
  std::optional<std::uint64_t> oldest_access_;
  Time disk_silence_{};
};

}  // namespace

void run_launcher(Self& self, Worker& worker, const Address& driver, const FindJob& find_job,
                  const Intercept& intercept) {
  Launcher(self, worker, driver, find_job).run(intercept);
}

}  // namespace mr::actors
