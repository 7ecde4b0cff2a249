#pragma once

#include <functional>
#include <map>
#include <set>

#include "memory/paged_list.hpp"
#include "shuffle/rank_index.hpp"

namespace mr::detail {

/// A stage and a task of it.
using TaskId = std::pair<std::uint32_t, std::uint32_t>;

inline TaskId task_of(const AttemptId& attempt) { return {attempt.stage, attempt.task}; }

/// The coordinator's record of one shuffle: what each task has committed to it, and which worker has that.
class ShuffleLedger {
 public:
  explicit ShuffleLedger(ShuffleKey key) : key_(key) {}

  /// Replaces what the task wrote before. True if that was something else.
  [[nodiscard]] bool commit(const AttemptId& attempt, const Peer& holder, std::vector<RunSummary> runs);
  /// The task's runs still count in the sizes, but are nowhere.
  void lose(TaskId task);

  [[nodiscard]] ShuffleKey key() const { return key_; }
  [[nodiscard]] const ShuffleSize& size() const { return size_; }
  [[nodiscard]] std::uint64_t digest() const { return digest_; }
  [[nodiscard]] std::uint32_t largest_block() const { return largest_block_; }
  [[nodiscard]] std::size_t writing_tasks() const { return writing_tasks_; }
  /// How often a rerun has changed its records.
  [[nodiscard]] std::uint32_t edition() const { return edition_; }
  [[nodiscard]] const std::set<TaskId>& lost_tasks() const { return lost_; }

  // While nothing is lost. Each is made once for all readers.
  [[nodiscard]] const std::shared_ptr<const Whereabouts>& whereabouts();
  /// How to read the ranks from `first` up to `end`, by an index of at most `index_bytes`. Throws what the shuffle's
  /// comparators throw.
  [[nodiscard]] RankRange rank_range(const Shuffle& shuffle, std::uint64_t first, std::uint64_t end,
                                     std::size_t index_bytes);
  void free_rank_index() { ranks_.reset(); }
  /// The worker of each task, in upstream order.
  [[nodiscard]] std::vector<WorkerId> holders() const;

 private:
  struct Output {
    std::uint32_t attempt = 0;
    WorkerId holder = 0;  ///< 0 if the task has committed nothing.
    std::vector<RunSummary> runs{};
  };

  void forget_holder(const Output& output);
  /// Nothing if the runs alone would not fit.
  [[nodiscard]] std::optional<RankIndex> make_rank_index(const Shuffle& shuffle, std::size_t most_bytes) const;

  ShuffleKey key_;
  std::map<std::uint32_t, PagedList<Output>> outputs_;  ///< By stage and task.
  std::size_t writing_tasks_ = 0;
  std::set<TaskId> lost_;
  std::map<WorkerId, Holding> holdings_;
  std::map<TaskId, std::uint32_t> reruns_;
  ShuffleSize size_;
  std::uint64_t digest_ = 0;
  std::uint32_t largest_block_ = 0;
  std::uint32_t edition_ = 0;
  std::shared_ptr<const Whereabouts> whereabouts_;
  std::optional<std::optional<RankIndex>> ranks_;  ///< Once it has been tried.
};

}  // namespace mr::detail
