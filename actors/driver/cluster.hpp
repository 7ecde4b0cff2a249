#pragma once

#include "driver/hosted_worker.hpp"

namespace mr::actors {

/// A session's actors and workers: one worker in this process, or one on each child process or node. A worker that is
/// lost is started again. It is used by one thread at a time, as the actor `self()`.
class Cluster {
 public:
  /// A place for one worker.
  struct Seat {
    std::string name;  ///< For people; empty for this process.
    Host host;
    Address agent{};
    std::optional<WorkerJoined> worker{};
    bool has_had_worker = false;
    std::optional<Failure> problem{};  ///< Why it has had none since.
    std::uint32_t times_cut_off = 0;
  };

  /// Starts no worker yet. Throws UsageError if the nodes or credentials are unusable.
  Cluster(const Options& options, FindJob find_job);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] Self& self() { return system_.self(); }
  [[nodiscard]] Routes& routes() { return own_worker_ ? own_worker_->routes : routes_; }
  [[nodiscard]] MemoryPool& pool() { return own_worker_ ? own_worker_->pool : pool_; }
  [[nodiscard]] Datasets& datasets() { return datasets_; }

  /// Starts the agents, if this is the first call.
  void open();
  [[nodiscard]] std::deque<Seat>& seats() { return seats_; }
  /// Null for an agent that was replaced, and for a worker that is lost.
  [[nodiscard]] Seat* seat_of(const Address& agent);
  [[nodiscard]] Seat* seat_of(WorkerId worker);

  void seat_worker(Seat& seat, const WorkerJoined& worker);
  /// Ends its agent and any worker, and has a new agent try after `delay`.
  void vacate(Seat& seat, Failure problem, Time delay);

  /// Does nothing if the worker is lost.
  void send(WorkerId worker, const Message& message);

 private:
  void add_remote_seats();
  void start_agent(Seat& seat, Time delay);

  const Options& options_;
  MemoryPool pool_;
  std::optional<Worker> own_worker_;
  std::optional<Credentials> session_credentials_;
  std::optional<Network> workers_;
  std::optional<Network> nodes_;
  std::optional<Shipment> shipment_;
  std::optional<HostContext> context_;
  Routes routes_;
  std::deque<Seat> seats_;
  std::map<std::uint64_t, Seat*> by_agent_;
  std::map<WorkerId, Seat*> by_worker_;
  WorkerId last_worker_ = 0;
  Datasets datasets_;
  ActorSystem system_;  ///< Last, so that the actors end before all that they use.
};

}  // namespace mr::actors
