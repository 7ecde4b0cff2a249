#pragma once

#include <mr/detail/record.hpp>

#include "memory/task_memory.hpp"
#include "shuffle/block_list.hpp"
#include "task/exchange.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// The records of a block that was fetched. If they are damaged, throws a failure that blames `holder`.
Buffer unpack_from(WorkerId holder, const Block& block, MemoryPool& pool);

/// Hears how many more blocks are to be read, and how many more have been.
using BlockMeter = std::function<void(std::size_t due, std::size_t read)>;
const BlockMeter& no_meter();

/// The records of one reduce task, pulled and merged within `memory_share` bytes. When there are too many runs for
/// that, neighbours are first merged into longer ones. `meter` outlives the stream.
std::unique_ptr<RecordStream> open_reduce_input(const ShuffleInput& input, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Exchange& exchange,
                                                AttemptReport& report, const BlockMeter& meter);

/// The same for runs that the task wrote, which have no holder, in the order of their keys' bytes.
std::unique_ptr<RecordStream> merge_own_runs(PagedList<RunSlice> runs, std::shared_ptr<BlockList> blocks,
                                             std::size_t memory_share, Workspace& workspace, Exchange& exchange,
                                             Tally& tally);

}  // namespace mr::detail
