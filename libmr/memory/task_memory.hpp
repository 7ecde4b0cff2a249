#pragma once

#include <mr/detail/buffer.hpp>

#include "memory/memory_limits.hpp"

namespace mr::detail {

/// Where the readers and writers of one attempt get their memory.
class TaskMemory {
 public:
  TaskMemory() = default;
  TaskMemory(const TaskMemory&) = delete;
  TaskMemory& operator=(const TaskMemory&) = delete;
  virtual ~TaskMemory() = default;

  [[nodiscard]] virtual Buffer allocate(std::size_t size) = 0;

  [[nodiscard]] virtual const MemoryLimits& limits() const = 0;

  /// Call before holding a record of `size` bytes. If it is large, this waits until the store's memory is lent.
  virtual void admit_record(std::size_t size) = 0;
};

}  // namespace mr::detail
