#include "schedule/worker_table.hpp"

namespace mr::detail {

template <class Change>
void WorkerTable::change(WorkerId id, Change apply) {
  Worker& worker = workers_.at(id);
  free_.erase({worker.running.size(), id});
  with_room_in_queue_.erase({worker.running.size(), id});
  apply(worker);
  if (worker.is_reserved || worker.is_barred) return;
  if (worker.running.size() < worker.slots) free_.emplace(worker.running.size(), id);
  if (worker.running.size() < 2 * std::size_t{worker.slots}) with_room_in_queue_.emplace(worker.running.size(), id);
}

void WorkerTable::add(const Peer& peer, std::string name, std::uint32_t slots) {
  workers_.try_emplace(peer.id, Worker{peer, std::move(name)});
  change(peer.id, [&](Worker& worker) { worker.slots = slots; });
}

WorkerTable::Worker WorkerTable::remove(WorkerId worker) {
  Worker removed = std::move(workers_.extract(worker).mapped());
  free_.erase({removed.running.size(), worker});
  with_room_in_queue_.erase({removed.running.size(), worker});
  barred_ -= removed.is_barred ? 1 : 0;
  return removed;
}

std::optional<WorkerId> WorkerTable::least_busy(WorkerId except) const {
  for (const auto& [running, worker] : free_) {
    if (worker != except) return worker;
  }
  return std::nullopt;
}

std::optional<WorkerId> WorkerTable::shortest_queue() const {
  return with_room_in_queue_.empty() ? std::nullopt : std::optional(with_room_in_queue_.begin()->second);
}

void WorkerTable::occupy(WorkerId worker, const AttemptId& attempt, bool alone) {
  change(worker, [&](Worker& state) {
    state.running.insert(attempt);
    state.is_reserved = alone;
  });
}

void WorkerTable::vacate(WorkerId worker, const AttemptId& attempt) {
  change(worker, [&](Worker& state) {
    state.running.erase(attempt);
    state.is_reserved = false;
  });
}

void WorkerTable::bar(WorkerId worker) {
  change(worker, [&](Worker& state) { barred_ += std::exchange(state.is_barred, true) ? 0 : 1; });
}

std::optional<WorkerId> WorkerTable::blame(WorkerId reader, WorkerId holder, Time now) {
  constexpr Time kPatience = std::chrono::seconds(2);
  constexpr Time kLongestGap = std::chrono::minutes(1);
  constexpr std::uint32_t kMaxOutages = 4;
  Outage& outage = outages_.try_emplace(std::minmax(reader, holder), Outage{now, now}).first->second;
  if (now - std::exchange(outage.last, now) > kLongestGap && ++outage.earlier_ones < kMaxOutages) outage.first = now;
  if (now - outage.first < kPatience) return std::nullopt;
  const Worker& from = workers_.at(reader);
  const Worker& to = workers_.at(holder);
  std::set<std::string>& of_reader = cut_links_[from.name];
  std::set<std::string>& of_holder = cut_links_[to.name];
  of_reader.insert(to.name);
  of_holder.insert(from.name);
  if (of_reader.size() != of_holder.size()) return of_reader.size() > of_holder.size() ? reader : holder;
  return from.outputs.size() < to.outputs.size() ? reader : holder;
}

}  // namespace mr::detail
