#include "schedule/datasets.hpp"

#include <mr/error.hpp>

namespace mr::detail {

void Datasets::add_worker(const Peer& peer) {
  workers_.emplace(peer.id, peer);
  may_need_copies_ = true;
}

void Datasets::lose_worker(WorkerId worker, const std::string& cause) {
  workers_.erase(worker);
  forget_copies([&](const Copying& copy) { return copy.from == worker || copy.to == worker; });
  for (auto& [key, dataset] : datasets_) {
    dataset.whereabouts.reset();
    for (Part& part : dataset.parts) {
      if (std::erase(part.holders, worker) != 0 && part.holders.empty()) dataset.loss = cause;
    }
  }
}

void Datasets::add(const Whereabouts& whereabouts, std::vector<WorkerId> homes) {
  Dataset dataset{whereabouts.committed, std::move(homes)};
  for (const Holding& holding : whereabouts.holdings)
    dataset.parts.push_back({holding.origin, holding.runs, {holding.holder.id}});
  datasets_.emplace(whereabouts.key, std::move(dataset));
  may_need_copies_ = true;
}

std::vector<ShuffleKey> Datasets::retain(const std::function<bool(ShuffleKey)>& is_wanted) {
  forget_copies([&](const Copying& copy) { return !is_wanted(copy.key); });
  std::erase_if(datasets_, [&](const auto& dataset) { return !is_wanted(dataset.first); });
  std::vector<ShuffleKey> keys;
  keys.reserve(datasets_.size());
  for (const auto& [key, dataset] : datasets_) keys.push_back(key);
  return keys;
}

const std::shared_ptr<const Whereabouts>& Datasets::whereabouts(ShuffleKey key) {
  Dataset& dataset = datasets_.at(key);
  if (dataset.whereabouts) return dataset.whereabouts;
  Whereabouts made{key, {}, dataset.committed};
  for (const Part& part : dataset.parts) {
    if (part.holders.empty())
      throw PlacedError("a cached dataset is lost, with every worker that had a copy. The last:\n" + dataset.loss);
    made.holdings.push_back({workers_.at(part.holders.front()), part.origin, part.runs});
  }
  return dataset.whereabouts = std::make_shared<const Whereabouts>(std::move(made));
}

std::vector<CopyRuns> Datasets::start_copies() {
  std::vector<CopyRuns> copies;
  if (!std::exchange(may_need_copies_, false)) return copies;
  for (auto& [key, dataset] : datasets_) {
    for (std::size_t index = 0; index < dataset.parts.size(); ++index) {
      Part& part = dataset.parts[index];
      if (part.holders.size() != 1 || part.is_copying) continue;
      const std::optional<WorkerId> second = second_holder_for(part);
      if (!second) continue;
      part.is_copying = true;
      copying_.emplace(++last_ticket_, Copying{key, index, part.holders.front(), *second});
      const Holding holding{workers_.at(part.holders.front()), part.origin, part.runs};
      copies.push_back({*second, last_ticket_, {key, {holding}, dataset.committed}});
    }
  }
  return copies;
}

/// The next in a ring of the workers, so that each takes the copies of one other.
std::optional<WorkerId> Datasets::second_holder_for(const Part& part) const {
  for (auto next = workers_.upper_bound(part.holders.front());; ++next) {
    if (next == workers_.end()) next = workers_.begin();
    if (next->first == part.holders.front()) return std::nullopt;
    if (!part.refusers.contains(next->first)) return next->first;
  }
}

bool Datasets::end_copy(std::uint64_t ticket, Copy outcome) {
  const auto found = copying_.find(ticket);
  if (found == copying_.end()) return false;
  Copying& copy = found->second;
  copy.has_failed = outcome == Copy::failed;
  if (copy.has_failed) return true;
  Part& part = datasets_.at(copy.key).parts[copy.part];
  part.is_copying = false;
  if (outcome == Copy::made) {
    part.holders.push_back(copy.to);
  } else {
    part.refusers.insert(copy.to);
    may_need_copies_ = true;
  }
  copying_.erase(found);
  return true;
}

void Datasets::retry_copies() {
  forget_copies([](const Copying& copy) { return copy.has_failed; });
}

bool Datasets::depend_on(WorkerId worker) const {
  return std::ranges::any_of(datasets_, [&](const auto& dataset) {
    return std::ranges::any_of(dataset.second.parts, [&](const Part& part) {
      return part.holders.size() == 1 && (worker == 0 || part.holders.front() == worker);
    });
  });
}

void Datasets::forget_copies(const std::function<bool(const Copying&)>& is_over) {
  std::erase_if(copying_, [&](const auto& entry) {
    const Copying& copy = entry.second;
    if (!is_over(copy)) return false;
    datasets_.at(copy.key).parts[copy.part].is_copying = false;
    return true;
  });
  may_need_copies_ = true;
}

}  // namespace mr::detail
