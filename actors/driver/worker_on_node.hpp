#pragma once

#include "driver/hosted_worker.hpp"
#include "link.hpp"

namespace mr::actors {

/// A worker that a node runs, and the files that the node is sent.
class WorkerOnNode : public HostedWorker {
 public:
  /// Without a shipment, the node's own executable is the job's.
  WorkerOnNode(Self& agent, const HostContext& context, const Network& nodes, const Endpoint& node,
               const WorkerSetup& setup, const Shipment* shipment);

  [[nodiscard]] WorkerJoined joined() const override { return joined_; }
  [[nodiscard]] std::optional<Envelope> serve(Self& agent, const Address& coordinator,
                                              const Intercept& intercept) override {
    return relay(agent, coordinator, intercept, worker_->out());
  }
  void lease(const std::vector<SideFile>& files) override { ship(files); }
  void end_lease(const EndLease& end) override { agent_.send(node_.out(), end); }
  [[nodiscard]] Loss autopsy(const Envelope& end) override;

 private:
  Message next_answer();
  void ship(const std::vector<SideFile>& files);
  void upload(const SideFile& side_file);

  Self& agent_;
  MemoryPool& pool_;
  Link node_;
  WorkerJoined joined_;
  std::optional<Link> worker_;
};

}  // namespace mr::actors
