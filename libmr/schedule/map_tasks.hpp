#pragma once

#include "plan/sources.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// The inputs of each task of a stage whose source is files or memory. There is at least one task.
std::vector<std::vector<TaskInput>> map_tasks(const Plan& plan, NodeId source, const Sources& sources,
                                              std::uint32_t slots, std::optional<std::uint64_t> split_size);

}  // namespace mr::detail
