#pragma once

#include <functional>
#include <map>
#include <set>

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
  [[nodiscard]] std::size_t writing_tasks() const { return outputs_.size(); }
  /// How often a rerun has changed its records.
  [[nodiscard]] std::uint32_t edition() const { return edition_; }
  [[nodiscard]] const std::set<TaskId>& lost_tasks() const { return lost_; }

  // While nothing is lost. Each is made once for all readers.
  [[nodiscard]] const std::shared_ptr<const Whereabouts>& whereabouts();
  /// Throws what the shuffle's comparators throw.
  [[nodiscard]] const RankIndex& ranks(const Shuffle& shuffle);
  /// The worker of each task, in upstream order.
  [[nodiscard]] std::vector<WorkerId> holders() const;

 private:
  struct Output {
    std::uint32_t attempt = 0;
    WorkerId holder = 0;
    std::vector<RunSummary> runs;
  };

  void forget_holder(const Output& output);

  ShuffleKey key_;
  std::map<TaskId, Output> outputs_;
  std::set<TaskId> lost_;
  std::map<WorkerId, Holding> holdings_;
  std::map<TaskId, std::uint32_t> reruns_;
  ShuffleSize size_;
  std::uint64_t digest_ = 0;
  std::uint32_t largest_block_ = 0;
  std::uint32_t edition_ = 0;
  std::shared_ptr<const Whereabouts> whereabouts_;
  std::optional<RankIndex> ranks_;
};

}  // namespace mr::detail
