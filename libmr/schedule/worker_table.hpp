#pragma once

#include <map>
#include <set>

#include "schedule/orders.hpp"
#include "schedule/shuffle_ledger.hpp"

namespace mr::detail {

/// A job's workers: what runs on each, which has a free slot, and which is to blame for a link that is cut.
class WorkerTable {
 public:
  struct Worker {
    [[nodiscard]] bool runs_only(std::uint32_t stage) const {
      return running.empty() || (running.begin()->stage == stage && running.rbegin()->stage == stage);
    }

    Peer peer;
    std::string name;  ///< For people; empty for the one in the driver's process.
    std::uint32_t slots = 1;
    std::set<AttemptId> running{};
    PagedList<AttemptId> outputs{};  ///< Those that were committed, also if they have been redone since.
    bool is_reserved = false;        ///< For the one attempt that it runs.
    bool is_barred = false;
  };

  /// Also changes the slots of one that is known.
  void add(const Peer& peer, std::string name, std::uint32_t slots);
  Worker remove(WorkerId worker);
  [[nodiscard]] bool contains(WorkerId worker) const { return workers_.contains(worker); }
  [[nodiscard]] const Worker& operator[](WorkerId worker) const { return workers_.at(worker); }

  /// Of those with a free slot, the one that runs least.
  [[nodiscard]] std::optional<WorkerId> least_busy(WorkerId except = 0) const;
  /// Of those that have not yet been given the next task for every slot, the one that has least.
  [[nodiscard]] std::optional<WorkerId> shortest_queue() const;
  void occupy(WorkerId worker, const AttemptId& attempt, bool alone);
  void vacate(WorkerId worker, const AttemptId& attempt);
  void add_output(WorkerId worker, const AttemptId& attempt) { workers_.at(worker).outputs.push_back(attempt); }

  /// It starts nothing more, and still serves its runs.
  void bar(WorkerId worker);
  [[nodiscard]] bool all_barred() const { return barred_ != 0 && barred_ == workers_.size(); }

  /// Notes a failed fetch. Returns the worker to give up, once fetches between the two have failed for so long that
  /// the death of either would be known: the one with more failed links, or else with less to lose.
  [[nodiscard]] std::optional<WorkerId> blame(WorkerId reader, WorkerId holder, Time now);

 private:
  struct Outage {
    Time first;
    Time last;
    std::uint32_t earlier_ones = 0;
  };

  template <class Change>
  void change(WorkerId id, Change apply);

  std::map<WorkerId, Worker> workers_;
  std::set<std::pair<std::size_t, WorkerId>> free_;  ///< By how much they run.
  std::set<std::pair<std::size_t, WorkerId>> with_room_in_queue_;
  std::size_t barred_ = 0;
  std::map<std::pair<WorkerId, WorkerId>, Outage> outages_;
  std::map<std::string, std::set<std::string>> cut_links_;  ///< By name, which a worker's successor has too.
};

}  // namespace mr::detail
