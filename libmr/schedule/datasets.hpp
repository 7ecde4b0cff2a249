#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "shuffle/run_store.hpp"

namespace mr::detail {

/// Has a worker fetch and store the runs of a dataset that one other worker wrote.
struct CopyRuns {
  WorkerId worker = 0;
  std::uint64_t ticket = 0;
  Whereabouts source;  ///< With one holding.
};

/// Where a session's cached datasets are. The jobs that made them are gone, so they cannot be computed again. Each
/// worker's part is therefore kept on a second worker too, which checkpoints every round of a loop. Does no I/O.
class Datasets {
 public:
  void add_worker(const Peer& peer);
  /// `cause` is a sentence for the error that a dataset is lost.
  void lose_worker(WorkerId worker, const std::string& cause);

  /// `homes` has, for each partition, the worker that holds all of it; or is empty.
  void add(const Whereabouts& whereabouts, std::vector<WorkerId> homes);
  /// Forgets the others. Returns the keys of the rest.
  std::vector<ShuffleKey> retain(const std::function<bool(ShuffleKey)>& is_wanted);
  [[nodiscard]] bool contains(ShuffleKey key) const { return datasets_.contains(key); }

  /// Throws Error if a part has no copy left.
  [[nodiscard]] const std::shared_ptr<const Whereabouts>& whereabouts(ShuffleKey key);
  [[nodiscard]] const std::vector<WorkerId>& homes(ShuffleKey key) const { return datasets_.at(key).homes; }

  /// The copies to make now.
  [[nodiscard]] std::vector<CopyRuns> start_copies();
  enum class Copy { made, refused, failed };
  /// One that was refused goes to another worker. One that failed is tried again after `retry_copies`.
  /// False if the copy was no longer wanted.
  bool end_copy(std::uint64_t ticket, Copy outcome);
  void retry_copies();
  /// For when their reports may have been missed. A copy that is made twice does no harm.
  void restart_copies() {
    forget_copies([](const Copying& /*any*/) { return true; });
  }
  /// True if a part would be lost with that worker; with 0, with some worker.
  [[nodiscard]] bool depend_on(WorkerId worker = 0) const;
  /// True if every part that can have two copies has them, as of the last `start_copies`.
  [[nodiscard]] bool are_safe() const { return copying_.empty(); }

 private:
  struct Part {
    WorkerId origin;
    std::uint32_t runs;
    std::vector<WorkerId> holders;
    std::set<WorkerId> refusers{};
    bool is_copying = false;
  };
  struct Dataset {
    CommittedAttempts committed;
    std::vector<WorkerId> homes;
    std::vector<Part> parts{};
    std::string loss{};
    std::shared_ptr<const Whereabouts> whereabouts{};
  };
  struct Copying {
    ShuffleKey key;
    std::size_t part;
    WorkerId from;
    WorkerId to;
    bool has_failed = false;
  };

  [[nodiscard]] std::optional<WorkerId> second_holder_for(const Part& part) const;
  void forget_copies(const std::function<bool(const Copying&)>& is_over);

  std::map<WorkerId, Peer> workers_;
  std::map<ShuffleKey, Dataset> datasets_;
  std::map<std::uint64_t, Copying> copying_;  ///< By ticket.
  std::uint64_t last_ticket_ = 0;
  bool may_need_copies_ = false;
};

}  // namespace mr::detail
