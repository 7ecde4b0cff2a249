#include "worker/task_actor.hpp"

#include <unistd.h>

#include <csignal>

#include "run_reader.hpp"
#include "task/attempt.hpp"
#include "worker/combiner.hpp"

namespace mr::actors {
namespace {

class ActorExchange final : public Exchange {
 public:
  ActorExchange(Self& self, const Address& launcher, const TaskSpec& spec, Worker& worker, Workspace& workspace)
      : self_(self),
        launcher_(launcher),
        spec_(spec),
        worker_(worker),
        workspace_(workspace),
        runs_(self, worker.routes, workspace.pulse) {}
  ~ActorExchange() override {
    if (!has_borrowed_) return;
    worker_.pool.trim();
    self_.send(worker_.shuffle, ReturnStore{});
  }

  BatchOutcome combine(const Batch& batch) override {
    workspace_.pulse.check();
    if (!combiner_) {
      const bool corrupts = std::ranges::count(spec_.faults, Fault::Kind::corrupt, &Fault::kind) != 0;
      combiner_.emplace(self_, [&workspace = workspace_, &worker = worker_, corrupts](Self& self) {
        run_combiner(self, workspace, worker, corrupts);
      });
    }
    return self_.ask<BatchOutcome>(combiner_->address(), batch);
  }

  PagedList<RunSlice> list_runs(ShuffleId shuffle, std::uint32_t partition) override {
    return runs_.list(whereabouts(shuffle), partition, partition + 1);
  }
  void request(ShuffleId shuffle, std::span<const RunSlice> slices) override {
    runs_.request(whereabouts(shuffle), slices);
  }
  Block receive(ShuffleId shuffle, const BlockId& block) override {
    return runs_.receive(whereabouts(shuffle).key, block);
  }

  void evict_store() override { wait_for_store(EvictStore{}); }
  void borrow_store() override {
    has_borrowed_ = true;
    wait_for_store(BorrowStore{});
  }

  void send_progress(const Progress& progress) override { self_.send(launcher_, progress); }

 private:
  [[nodiscard]] const Whereabouts& whereabouts(ShuffleId shuffle) const {
    return *std::ranges::find(spec_.sites, shuffle, &ShuffleSite::shuffle)->whereabouts;
  }

  /// Waiting for one's turn is not being stuck.
  void wait_for_store(const Message& request) {
    self_.send(worker_.shuffle, request);
    while (!runs_.poll()) workspace_.pulse.beat();
  }

  Self& self_;
  const Address& launcher_;
  const TaskSpec& spec_;
  Worker& worker_;
  Workspace& workspace_;
  RunReader runs_;
  std::optional<Service> combiner_;
  bool has_borrowed_ = false;
};

void inject_faults(const TaskSpec& spec, Fault::Moment moment) {
  for (const Fault& fault : spec.faults) {
    if (fault.moment != moment) continue;
    if (fault.kind == Fault::Kind::kill) static_cast<void>(std::raise(SIGKILL));
    if (fault.kind == Fault::Kind::freeze) static_cast<void>(std::raise(SIGSTOP));
    if (fault.kind == Fault::Kind::hang) {
      while (true) pause();
    }
  }
}

}  // namespace

AttemptReport run_mapper_or_reducer(Self& self, const Address& launcher, const TaskSpec& spec, Worker& worker,
                                    WorkerJob& job, Pulse& pulse) {
  Workspace workspace{job.built->plan(), job.environment, worker.limits, worker.pool,
                      worker.scratch,    job.tables,      pulse,         worker.is_distributed};
  ActorExchange exchange(self, launcher, spec, worker, workspace);
  inject_faults(spec, Fault::Moment::start);
  AttemptReport report = run_attempt(spec, workspace, exchange);

  inject_faults(spec, Fault::Moment::end);
  if (!worker.is_distributed) return report;
  const std::vector<std::string> unread = job.environment.config.unread();
  for (const auto& [name, value] : job.built->spec().settings) {
    if (std::ranges::count(unread, name) == 0) report.settings_read.push_back(name);
  }
  return report;
}

}  // namespace mr::actors
