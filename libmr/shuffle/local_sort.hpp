#pragma once

#include "memory/task_memory.hpp"
#include "shuffle/block_list.hpp"
#include "task/exchange.hpp"

namespace mr::detail {

/// Sorts records by their keys' bytes within one task, through scratch space. Ties keep their order.
class LocalSort final : public BatchWriter {
 public:
  LocalSort(std::size_t memory_share, Workspace& workspace, TaskMemory& memory, Exchange& exchange, Tally& tally)
      : BatchWriter(1, {}, false),
        memory_share_(memory_share),
        workspace_(workspace),
        memory_(memory),
        exchange_(exchange),
        tally_(tally) {}

  /// Null if nothing was added. It lasts as long as this object.
  RecordStream* finish();

 private:
  void make_room(std::size_t size) override;
  void flush();

  std::size_t memory_share_;
  Workspace& workspace_;
  TaskMemory& memory_;
  Exchange& exchange_;
  Tally& tally_;
  Buffer buffer_;
  std::shared_ptr<BlockList> blocks_ = std::make_shared<BlockList>(workspace_.scratch);
  PagedList<RunSlice> runs_;
  std::unique_ptr<RecordStream> sorted_;
};

}  // namespace mr::detail
