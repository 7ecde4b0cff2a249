// Workers on the driver's own host, which lease side data straight from its files.
#include <cerrno>

#include "driver/hosted_worker.hpp"
#include "link.hpp"
#include "side_data/side_leases.hpp"
#include "worker_process.hpp"

namespace mr::actors {
namespace {

class LocalWorker : public HostedWorker {
 public:
  explicit LocalWorker(const Options& options) : leases_(options.scratch.value(), options.cache_size) {}

  void lease(const std::vector<SideFile>& files) override {
    for (const SideFile& file : files) leases_.lease(file, file.path);
  }
  void end_lease(const EndLease& end) override { leases_.release(end.contents); }

 private:
  SideLeases leases_;
};

class WorkerInThisProcess final : public LocalWorker {
 public:
  WorkerInThisProcess(Worker& worker, const Options& options, const FindJob& find_job)
      : LocalWorker(options), worker_(worker), find_job_(find_job) {}

  [[nodiscard]] WorkerJoined joined() const override {
    const WorkerSetup& setup = worker_.setup;
    return {{setup.id}, setup.threads, setup.memory, setup.threads};
  }
  /// The agent is the launcher too, which spares each task two messages.
  [[nodiscard]] std::optional<Envelope> serve(Self& agent, const Address& coordinator,
                                              const Intercept& intercept) override {
    run_launcher(agent, worker_, coordinator, find_job_, intercept);
    return std::nullopt;
  }
  [[nodiscard]] Loss autopsy(const Envelope& /*end*/) override { return {}; }

 private:
  Worker& worker_;
  const FindJob& find_job_;
};

class ChildWorker final : public LocalWorker {
 public:
  ChildWorker(Self& agent, const HostContext& context, const WorkerSetup& setup)
      : LocalWorker(context.options),
        process_({kThisProgram, program_name()}, setup, [&agent] { return agent.has_mail(); }),
        link_(agent, Channel::dial(context.workers, process_.joined().peer.endpoint, context.pool)) {
    agent.send(link_.out(), Attach{});
  }

  [[nodiscard]] WorkerJoined joined() const override { return process_.joined(); }
  [[nodiscard]] std::optional<Envelope> serve(Self& agent, const Address& coordinator,
                                              const Intercept& intercept) override {
    return relay(agent, coordinator, intercept, link_.out());
  }
  [[nodiscard]] Loss autopsy(const Envelope& /*end*/) override { return process_.autopsy(); }

 private:
  WorkerProcess process_;
  Link link_;
};

}  // namespace

std::string program_name() { return program_invocation_short_name; }

Host this_process(Worker& worker, const Options& options, FindJob find_job) {
  return [&worker, &options, find_job = std::move(find_job)](Self& /*agent*/, WorkerId /*id*/) {
    return std::make_unique<WorkerInThisProcess>(worker, options, find_job);
  };
}

Host child_process(const HostContext& context) {
  return [&context](Self& agent, WorkerId id) {
    WorkerSetup setup = context.setup;
    setup.id = id;
    setup.host = "127.0.0.1";
    return std::make_unique<ChildWorker>(agent, context, setup);
  };
}

}  // namespace mr::actors
