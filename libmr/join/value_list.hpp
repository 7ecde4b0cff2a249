#pragma once

#include "counters/tally.hpp"
#include "memory/memory_sink.hpp"
#include "shuffle/block_list.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

/// Values that can be read any number of times. Past `memory_share` they spill.
class ValueList {
 public:
  ValueList(std::size_t memory_share, Workspace& workspace, Tally& tally)
      : memory_limit_(std::min<std::size_t>(memory_share / 4, 1 << 30)),
        workspace_(workspace),
        tally_(tally),
        newest_(workspace.pool) {}

  void add(std::string_view value);
  void clear();

  void rewind();
  /// Valid until the next call.
  std::optional<std::string_view> next();

 private:
  std::size_t memory_limit_;
  Workspace& workspace_;
  Tally& tally_;
  BlockList spilled_{workspace_.scratch};
  MemorySink newest_;
  std::uint64_t records_before_newest_ = 0;

  std::size_t next_block_ = 0;  ///< Past the spilled ones comes the newest.
  Buffer loaded_;
  std::string_view unread_;
};

}  // namespace mr::detail
