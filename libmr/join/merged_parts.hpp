#pragma once

#include <mr/detail/merge_tree.hpp>
#include <mr/detail/record.hpp>

#include "memory/task_memory.hpp"
#include "task/task_spec.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

/// The join of one part of each of the tree's lists of files, which are the task's inputs. Reading throws, with the
/// file and the line, at a key that is out of order or in the wrong part.
std::unique_ptr<RecordStream> open_merged_parts(const MergeTree& tree, const TaskSpec& task, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Tally& tally);

}  // namespace mr::detail
