#pragma once

#include <mr/detail/record.hpp>

#include "memory/task_memory.hpp"
#include "task/exchange.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// The records of a block that was fetched. If they are damaged, throws a failure that blames `holder`.
Buffer unpack_from(WorkerId holder, const Block& block, MemoryPool& pool);

/// The records of one reduce task, pulled and merged within `memory_share` bytes. When there are too many runs for
/// that, neighbours are first merged into longer ones.
std::unique_ptr<RecordStream> open_reduce_input(const ShuffleInput& input, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Exchange& exchange,
                                                AttemptReport& report);

}  // namespace mr::detail
