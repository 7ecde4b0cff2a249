#include "driver/coordinator.hpp"

#include "driver/muster.hpp"
#include "history/reporter.hpp"
#include "run_reader.hpp"

namespace mr::actors {
namespace {

constexpr Time kTick{250};

class Coordinator {
 public:
  Coordinator(Cluster& cluster, const PreparedJob& job, const Options& options)
      : cluster_(cluster),
        job_(job),
        plan_(job.built.plan()),
        muster_(cluster, job.spec, options),
        scheduler_(plan_, job.sources, options, muster_.gather([this] { check_wanted(); }), cluster.datasets(),
                   job.spec.number) {
    for (const auto& [name, file] : job.side_files) {
      if (by_content_.emplace(file.content, file).second) contents_.push_back(file.content);
    }
    muster_.listen({[this](const Cluster::Seat& seat, std::uint32_t slots) {
                      scheduler_.add_worker(seat.worker->peer, seat.name, slots);
                      recorder_.add_worker(seat.worker->peer.id, {seat.name, slots, seat.worker->memory});
                    },
                    [this](WorkerId worker, const Loss& loss) {
                      scheduler_.lose_worker(worker, loss);
                      recorder_.lose_worker(worker, loss.cause);
                    }});
  }

  Counters run() {
    do {
      while (carry_out_orders(), !scheduler_.over()) handle_next_event();
    } while (!scheduler_.failure() && !secure_handles());
    carry_out_orders();
    for (const auto& [attempt, worker] : references_.holders()) carry_out(Release{worker, attempt});
    reporter_.update_all();
    if (scheduler_.failure()) throw RelayedFailure(*scheduler_.failure());
    scheduler_.for_each_committed([this](const AttemptId& attempt, const std::vector<WrittenFile>& files) {
      job_.outputs.commit(
          attempt, [&](OutputId output) { return scheduler_.shape().part_of(task_of(attempt), output).value(); },
          files);
    });
    return scheduler_.totals();
  }

 private:
  [[nodiscard]] Time now() const { return job_.monitor.elapsed(); }

  void check_wanted() const {
    if (job_.monitor.is_cancelled()) throw Cancelled();
  }

  void handle_next_event() try {
    std::optional<Envelope> envelope = cluster_.self().receive_within(kTick);
    Cluster::Seat* const seat = envelope ? cluster_.seat_of(envelope->sender) : nullptr;
    if (seat != nullptr && !muster_.handle(*seat, envelope->message()))
      handle(seat->worker.value().peer.id, envelope->message());
    if (now() - last_tick_ < kTick) return;
    scheduler_.tick(last_tick_ = now());
    cluster_.datasets().retry_copies();
    muster_.check_deadlines();
    reporter_.update();
    check_wanted();
  } catch (...) {
    scheduler_.fail(current_failure());
  }

  void handle(WorkerId worker, Message& message) {
    if (const auto* copy = std::get_if<CopyEnded>(&message)) return end_copy(worker, *copy);
    if (auto* progress = std::get_if<Progress>(&message)) return recorder_.note_progress(worker, std::move(*progress));
    auto& report = std::get<AttemptReport>(message);
    for (const std::string& name : report.settings_read) static_cast<void>(job_.built.config().find(name));
    recorder_.finish(worker, report, now());
    scheduler_.finish(worker, std::move(report), now());
  }

  void carry_out_orders() {
    for (Order& order : scheduler_.take_orders(now())) {
      try {
        std::visit([this](auto& one) { carry_out(one); }, order);
      } catch (...) {
        scheduler_.fail(current_failure());
      }
    }
    for (const CopyRuns& copy : cluster_.datasets().start_copies()) cluster_.send(copy.worker, copy);
  }

  void carry_out(Start& start) {
    recorder_.start(start, scheduler_.shape(), now());
    Lease lease;
    for (const std::string& content : references_.start(start.spec.id, start.worker, contents_))
      lease.files.push_back(by_content_.at(content));
    if (!lease.files.empty()) cluster_.send(start.worker, lease);
    for (FileTarget& file : start.spec.files) file.path = job_.outputs.path_for(file.output, start.spec.id);
    cluster_.send(start.worker, std::move(start.spec));
  }

  void carry_out(const Release& release) {
    const EndLease end{references_.end(release.attempt)};
    if (!end.contents.empty()) cluster_.send(release.worker, end);
  }

  void carry_out(const Discard& discard) {
    recorder_.discard(discard.attempt, now());
    cluster_.send(discard.worker, discard);
    job_.outputs.discard(discard.attempt);
  }

  void carry_out(const Spent& spent) {
    for (const Cluster::Seat& seat : cluster_.seats()) {
      if (seat.worker) cluster_.self().send(seat.agent, spent);
    }
  }

  void carry_out(const Cancel& cancel) {
    recorder_.cancel(cancel.attempt);
    cluster_.send(cancel.worker, cancel);
  }

  void carry_out(const Dismiss& order) {
    recorder_.lose_worker(order.worker, order.reason);
    muster_.dismiss(order);
  }

  void end_copy(WorkerId worker, const CopyEnded& copy) {
    const bool is_of_source = copy.failure && copy.failure->culprit != 0;
    const bool is_current = cluster_.datasets().end_copy(copy.ticket, !copy.failure  ? Datasets::Copy::made
                                                                      : is_of_source ? Datasets::Copy::failed
                                                                                     : Datasets::Copy::refused);
    if (is_current && is_of_source) scheduler_.fail_fetch(worker, *copy.failure, now());
  }

  /// Brings what was collected to the driver, and waits for second copies of what was cached. False if that has to be
  /// tried again, perhaps after lost tasks have run again.
  bool secure_handles() {
    Datasets& datasets = cluster_.datasets();
    std::set<ShuffleKey> cached;
    for (ShuffleId id = 0; id < plan_.shuffles.size(); ++id) {
      KeptShuffle* const kept = plan_.shuffles[id].kept.get();
      if (kept == nullptr) continue;
      kept->partitions = scheduler_.shape().partitions_of(id);
      kept->size = scheduler_.shape().ledger(id).size();
      if (kept->where == KeptShuffle::Where::driver && !collect(id, kept->records)) return false;
    }
    for (ShuffleId id = 0; id < plan_.shuffles.size(); ++id) {
      const KeptShuffle* const kept = plan_.shuffles[id].kept.get();
      if (kept == nullptr || kept->where != KeptShuffle::Where::workers) continue;
      datasets.add(*scheduler_.shape().ledger(id).whereabouts(), scheduler_.shape().homes_of(id));
      cached.insert(kept->id);
    }
    while (carry_out_orders(), scheduler_.over() && !scheduler_.failure() && !datasets.are_safe()) handle_next_event();
    if (scheduler_.over()) return true;
    datasets.retain([&](ShuffleKey key) { return !cached.contains(key); });
    return false;
  }

  bool collect(ShuffleId shuffle, std::string& records) {
    records.clear();
    const Whereabouts& whereabouts = *scheduler_.shape().ledger(shuffle).whereabouts();
    const Address collector = cluster_.self().spawn([&, coordinator = cluster_.self().address()](Self& self) {
      try {
        const Pulse never_cancelled;
        RunReader(self, cluster_.routes(), never_cancelled)
            .read_all(whereabouts, cluster_.pool(),
                      [&](const RunId& /*run*/, const Block& block) { records += block.bytes.view(); });
        records.append(kPadding, '\0');
        self.send(coordinator, Done{});
      } catch (...) {
        self.send(coordinator, current_failure());
      }
    });
    const Envelope end = cluster_.self().receive_from(collector);
    if (end.is<Done>()) return true;
    scheduler_.fail_fetch(0, std::get<Failure>(end.message()), now());
    if (scheduler_.over() && !scheduler_.failure()) handle_next_event();
    return false;
  }

  Cluster& cluster_;
  const PreparedJob& job_;
  const Plan& plan_;
  Muster muster_;
  Scheduler scheduler_;
  SideReferences references_;
  Recorder recorder_{plan_};
  Reporter reporter_{job_.monitor, recorder_, scheduler_, references_, job_.side_files};
  std::map<std::string, SideFile> by_content_;
  std::vector<std::string> contents_;
  Time last_tick_ = now();
};

}  // namespace

Counters run_coordinator(Cluster& cluster, const PreparedJob& job, const Options& options) try {
  return Coordinator(cluster, job, options).run();
} catch (const RelayedFailure& failure) {
  if (failure.kind == Failure::Kind::usage) throw UsageError(failure.what());
  throw Error(failure.what());
}

}  // namespace mr::actors
