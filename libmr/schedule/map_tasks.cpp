#include "schedule/map_tasks.hpp"

#include <algorithm>

namespace mr::detail {

MapTasks::MapTasks(const Plan& plan, NodeId source, const Sources& sources, std::uint32_t slots,
                   std::optional<std::uint64_t> split_size)
    : memory_(std::get_if<MemorySource>(&plan.nodes[source].work)) {
  if (memory_ != nullptr) {
    // Rows in memory are few, and each may stand for much work.
    size_ = std::max<std::uint64_t>(
        std::min<std::uint64_t>(split_size ? memory_->bytes / *split_size : slots, memory_->rows), 1);
    check_task_count(size_, split_size);
  } else if (const auto* files = std::get_if<FileSource>(&plan.nodes[source].work)) {
    const InputList& list = sources.files[sources.lists.at(source).front()];
    const Input& input = files->files.input;
    splits_ =
        input.task_lines
            ? sources.line_splits.at(source)
            : std::make_shared<SplitList>(input.hadoop_splits ? split_as_hadoop(list, *input.hadoop_splits, split_size)
                                                              : make_splits(list, slots, split_size));
    size_ = splits_->size();
  } else {
    for (const std::size_t list : sources.lists.at(source)) merged_parts_.push_back(&sources.files[list]);
    size_ = std::max<std::size_t>(merged_parts_.front()->size(), 1);
  }
}

std::vector<TaskInput> MapTasks::operator[](std::uint32_t task) const {
  std::vector<TaskInput> inputs;
  if (memory_ != nullptr)
    inputs.emplace_back(RowRange{memory_->rows * task / size_, memory_->rows * (task + 1) / size_});
  if (splits_) inputs.emplace_back((*splits_)[task]);
  for (const InputList* parts : merged_parts_) inputs.emplace_back(parts->empty() ? Split{} : Split{{(*parts)[task]}});
  return inputs;
}

}  // namespace mr::detail
