#pragma once

#include <mr/detail/batch_writer.hpp>

#include "memory/task_memory.hpp"
#include "shuffle/run_summaries.hpp"
#include "task/exchange.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// An attempt's output to one shuffle. It fills a batch, hands it to the combiner, and fills it again.
class MapOutput final : public BatchWriter {
 public:
  /// Takes at most `memory_share` bytes, large records aside. What the combiner counts is added to `report`.
  MapOutput(const TaskSpec& task, const ShuffleTarget& target, const Shuffle& shuffle, std::size_t memory_share,
            TaskMemory& memory, Exchange& exchange, AttemptReport& report);

  void finish();

 private:
  void make_room(std::size_t size) override;
  void resize(std::size_t capacity);
  void flush();

  ShuffleTarget target_;
  std::uint32_t stage_tasks_;
  std::size_t smallest_block_;
  std::size_t full_capacity_;
  TaskMemory& memory_;
  Exchange& exchange_;
  AttemptReport& report_;
  RunSummaries runs_;
  std::vector<HotKey> hot_keys_;
  Buffer buffer_;
};

}  // namespace mr::detail
