/// The places where a worker can run.
#pragma once

#include "options/allocation.hpp"
#include "process/spawn.hpp"
#include "worker/launcher.hpp"

namespace mr::actors {

/// One life of a worker, as its agent sees it. The worker and its leases end with this object. Calls throw what
/// failed, and NetworkError if the worker may be lost.
class HostedWorker {
 public:
  HostedWorker() = default;
  HostedWorker(const HostedWorker&) = delete;
  HostedWorker& operator=(const HostedWorker&) = delete;
  virtual ~HostedWorker() = default;

  [[nodiscard]] virtual WorkerJoined joined() const = 0;
  /// Puts the coordinator in touch with its launcher. Returns nothing on Stop, and Disconnected if that comes first.
  [[nodiscard]] virtual std::optional<Envelope> serve(Self& agent, const Address& coordinator,
                                                      const Intercept& intercept) = 0;

  /// In the cache of its host.
  virtual void lease(const std::vector<SideFile>& files) = 0;
  virtual void end_lease(const EndLease& end) = 0;

  /// For when the agent has got `end`, which is Disconnected. The cause is empty unless the process has died.
  [[nodiscard]] virtual Loss autopsy(const Envelope& end) = 0;
};

/// `serve` for a launcher in another process, whose messages come to the agent.
std::optional<Envelope> relay(Self& agent, const Address& coordinator, const Intercept& intercept,
                              const Address& launcher);

/// Starts a worker for the calling agent. Throws what failed.
using Host = std::function<std::unique_ptr<HostedWorker>(Self&, WorkerId)>;

/// What all of a session's hosts need. It outlives their workers.
struct HostContext {
  const Options& options;
  WorkerSetup setup;  ///< All but the id.
  const Network& workers;
  MemoryPool& pool;
};

std::string program_name();

Host this_process(Worker& worker, const Options& options, FindJob find_job);
Host child_process(const HostContext& context);

/// What a node needs before it can start a worker.
struct Shipment {
  /// Hashes this program and the libraries. Throws Error if one cannot be read.
  explicit Shipment(const std::vector<std::string>& library_lists);

  SideFile program;
  std::map<std::string, SideFile> libraries;
};

Host remote_node(const HostContext& context, const Network& nodes, Endpoint node, const Shipment& shipment);
Host slurm_node(const HostContext& context, AllocatedNode node);

}  // namespace mr::actors
