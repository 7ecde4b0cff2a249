#include "schedule/map_tasks.hpp"

#include <algorithm>

namespace mr::detail {

std::vector<std::vector<TaskInput>> map_tasks(const Plan& plan, NodeId source, const Sources& sources,
                                              std::uint32_t slots, std::optional<std::uint64_t> split_size) {
  const Node& node = plan.nodes[source];
  std::vector<std::vector<TaskInput>> tasks;
  if (const auto* memory = std::get_if<MemorySource>(&node.work)) {
    // Rows in memory are few, and each may stand for much work.
    const std::uint64_t count = std::max<std::uint64_t>(
        std::min<std::uint64_t>(split_size ? memory->bytes / *split_size : slots, memory->rows), 1);
    for (std::uint64_t task = 0; task < count; ++task)
      tasks.push_back({RowRange{memory->rows * task / count, memory->rows * (task + 1) / count}});
  } else if (const auto* files = std::get_if<FileSource>(&node.work)) {
    const std::vector<InputFile>& list = sources.files[sources.lists.at(source).front()];
    const Input& input = files->files.input;
    std::vector<Split> splits = input.task_lines      ? sources.line_splits.at(source)
                                : input.hadoop_splits ? split_as_hadoop(list, *input.hadoop_splits, split_size)
                                                      : make_splits(list, slots, split_size);
    for (Split& split : splits) tasks.push_back({std::move(split)});
  } else {
    for (const std::size_t list : sources.lists.at(source)) {
      const std::vector<InputFile>& parts = sources.files[list];
      tasks.resize(std::max<std::size_t>(parts.size(), 1));
      for (std::size_t part = 0; part < tasks.size(); ++part)
        tasks[part].emplace_back(parts.empty() ? Split{} : Split{{parts[part]}});
    }
  }
  return tasks;
}

}  // namespace mr::detail
