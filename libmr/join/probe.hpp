#pragma once

#include <mr/detail/join_rules.hpp>
#include <mr/detail/task.hpp>

#include "counters/tally.hpp"
#include "join/broadcast_table.hpp"
#include "memory/task_memory.hpp"

namespace mr::detail {

/// Takes the place of a join side's shuffle: it looks the records up in the other side's table, a batch at a time.
class Probe final : public BatchWriter, public Operator {
 public:
  Probe(std::shared_ptr<BroadcastTable> table, std::size_t table_side, JoinRules rules,
        std::unique_ptr<MatchReader> rows, Scope& scope, TaskMemory& memory, Tally& tally);

  void open() override {}
  void close() override { flush(); }

 private:
  void make_room(std::size_t size) override;
  void flush();
  void join(const Record& record, const char* entry);

  std::shared_ptr<BroadcastTable> table_;
  std::size_t table_side_;
  JoinRules rules_;
  std::unique_ptr<MatchReader> rows_;
  Scope& scope_;
  TaskMemory& memory_;
  Tally& tally_;
  Buffer buffer_;
};

}  // namespace mr::detail
