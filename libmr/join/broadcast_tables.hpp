#pragma once

#include <mr/detail/task.hpp>

#include <map>
#include <mutex>

#include "join/broadcast_table.hpp"

namespace mr::detail {

/// A worker's tables, one for each shuffle that is broadcast. Thread-safe.
class BroadcastTables {
 public:
  /// Makes an unbuilt one on first use of each edition of the shuffle.
  std::shared_ptr<BroadcastTable> get(ShuffleId shuffle, std::uint32_t edition, std::uint32_t partitions) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<BroadcastTable>& table = tables_[{shuffle, edition}];
    if (!table) table = std::make_shared<BroadcastTable>(partitions);
    tables_.erase(tables_.lower_bound({shuffle, 0}), tables_.find({shuffle, edition}));
    return table;
  }

  void drop(ShuffleId shuffle) {
    const std::scoped_lock lock(mutex_);
    tables_.erase(tables_.lower_bound({shuffle, 0}), tables_.lower_bound({shuffle + 1, 0}));
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<ShuffleId, std::uint32_t>, std::shared_ptr<BroadcastTable>> tables_;
};

}  // namespace mr::detail
