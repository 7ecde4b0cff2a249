#include "driver/cluster.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>

#include "driver/agent.hpp"
#include "job_registry.hpp"
#include "options/checked.hpp"
#include "options/machine.hpp"

namespace mr::actors {
namespace {

/// For what the driver itself sends and collects.
constexpr std::size_t kDriverMemory = 32 << 20;

WorkerSetup setup_of(const Options& options) {
  return {.threads = options.threads.value_or(0),
          .memory = options.memory.value_or(0),
          .peer_timeout = options.peer_timeout,
          .task_timeout = options.task_timeout,
          .tiny_buffers = options.shape.tiny_buffers,
          .scratch = boost::filesystem::absolute(options.scratch.value()).string(),
          .cache_size = options.cache_size};
}

template <class Map>
Cluster::Seat* find_or_null(const Map& seats, typename Map::key_type key) {
  const auto found = seats.find(key);
  return found == seats.end() ? nullptr : found->second;
}

}  // namespace

Cluster::Cluster(const Options& options, FindJob find_job)
    : options_(options),
      pool_(kDriverMemory),
      session_credentials_(options.is_distributed() ? std::optional(throw_away_credentials()) : std::nullopt),
      routes_(session_credentials_ ? &workers_.emplace(*session_credentials_, options.peer_timeout) : nullptr, pool_) {
  if (options.is_distributed()) {
    add_remote_seats();
    return;
  }
  WorkerSetup setup = setup_of(options);
  setup.id = 1;
  seats_.push_back({"", this_process(own_worker_.emplace(setup, nullptr), options, std::move(find_job))});
  own_worker_->start(self());
}

void Cluster::add_remote_seats() {
  if (!was_init_called()) throw UsageError("a program that runs on workers has to start with mr::init or mr::main.");
  allow_many_open_files();
  context_.emplace(HostContext{options_, setup_of(options_), *workers_, pool_});
  context_->setup.credentials = *session_credentials_;
  for (std::uint32_t number = 1; number <= options_.workers.value_or(0); ++number)
    seats_.push_back({fmt::format("worker {}", number), child_process(*context_)});
  for (const AllocatedNode& node : options_.slurm ? allocated_nodes() : std::vector<AllocatedNode>())
    seats_.push_back({"node " + node.name, slurm_node(*context_, node)});
  context_->setup.workers = static_cast<std::uint32_t>(seats_.size() + endpoints_of(options_.nodes).size());
  if (options_.memory) static_cast<void>(budget_beside_connections(*options_.memory, context_->setup.workers));
  if (options_.nodes.empty()) return;
  nodes_.emplace(load_credentials(options_.credentials.value(), ClusterRole::driver), options_.peer_timeout);
  shipment_.emplace(options_.libs);
  for (const Endpoint& node : endpoints_of(options_.nodes))
    seats_.push_back({"node " + to_string(node), remote_node(*context_, *nodes_, node, *shipment_)});
}

Cluster::~Cluster() {
  for (const auto& [id, seat] : by_agent_) self().send(seat->agent, Stop{});
  routes().stop(self());
  if (workers_) workers_->stop();
  if (nodes_) nodes_->stop();
}

void Cluster::open() {
  for (Seat& seat : seats_) {
    if (seat.agent == Address{}) start_agent(seat, {});
  }
}

Cluster::Seat* Cluster::seat_of(const Address& agent) { return find_or_null(by_agent_, agent.id); }
Cluster::Seat* Cluster::seat_of(WorkerId worker) { return find_or_null(by_worker_, worker); }

void Cluster::seat_worker(Seat& seat, const WorkerJoined& worker) {
  seat.worker = worker;
  seat.has_had_worker = true;
  by_worker_[worker.peer.id] = &seat;
  datasets_.add_worker(worker.peer);
}

void Cluster::vacate(Seat& seat, Failure problem, Time delay) {
  if (const std::optional<WorkerJoined> worker = std::exchange(seat.worker, std::nullopt)) {
    by_worker_.erase(worker->peer.id);
    datasets_.lose_worker(worker->peer.id, fmt::format("{}: {}", seat.name, problem.message));
  }
  seat.problem = std::move(problem);
  self().send(seat.agent, Stop{});
  by_agent_.erase(std::exchange(seat.agent, {}).id);
  start_agent(seat, delay);
}

void Cluster::start_agent(Seat& seat, Time delay) {
  seat.agent = self().spawn([&host = seat.host, worker = ++last_worker_, delay, coordinator = self().address()](
                                Self& agent) { run_agent(agent, host, worker, delay, coordinator); });
  by_agent_[seat.agent.id] = &seat;
}

void Cluster::send(WorkerId worker, const Message& message) {
  if (const Seat* const seat = seat_of(worker)) self().send(seat->agent, message);
}

}  // namespace mr::actors
