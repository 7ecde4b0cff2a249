#pragma once

#include <map>

#include "shuffle/run.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

/// A worker's map output: the state of its shuffle actor. Readers see a run only once its attempt is committed.
class RunStore {
 public:
  explicit RunStore(Workspace& workspace);

  void add(ShuffleId shuffle, const RunId& run, std::vector<Block> blocks);
  void commit(const AttemptId& attempt);
  void discard(const AttemptId& attempt);
  void drop(ShuffleId shuffle);

  [[nodiscard]] std::vector<RunSlice> list(ShuffleId shuffle, std::uint32_t partition) const;
  /// The block with its stored bytes in memory.
  [[nodiscard]] Block fetch(ShuffleId shuffle, const BlockId& block) const;

  /// Spills every block, and keeps none in memory until `take_memory_back`.
  void lend_memory();
  void take_memory_back();

 private:
  using Runs = std::map<RunId, std::vector<Block>>;

  void evict(std::vector<Block>& blocks);

  Workspace& workspace_;
  std::map<AttemptId, std::map<ShuffleId, Runs>> tentative_;
  std::map<ShuffleId, Runs> committed_;
  bool lent_ = false;
};

}  // namespace mr::detail
