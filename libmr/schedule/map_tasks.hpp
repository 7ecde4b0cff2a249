#pragma once

#include "plan/sources.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// The inputs of each task of a stage whose source is files or memory. There is at least one task.
class MapTasks {
 public:
  /// Throws UsageError if there would be too many.
  MapTasks(const Plan& plan, NodeId source, const Sources& sources, std::uint32_t slots,
           std::optional<std::uint64_t> split_size);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }
  [[nodiscard]] std::vector<TaskInput> operator[](std::uint32_t task) const;

 private:
  std::uint64_t size_ = 1;
  // One of these is set.
  const MemorySource* memory_ = nullptr;
  std::shared_ptr<const SplitList> splits_;
  std::vector<const InputList*> merged_parts_;
};

}  // namespace mr::detail
