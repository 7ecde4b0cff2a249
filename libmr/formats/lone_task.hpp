#pragma once

#include "formats/split.hpp"
#include "memory/memory_pool.hpp"
#include "memory/task_memory.hpp"

namespace mr::detail {

/// What it takes to read or write files outside of any job.
class LoneTask final : public TaskMemory {
 public:
  explicit LoneTask(std::uint64_t budget = std::uint64_t{8} << 30) : limits_(budget, 1), pool_(16 << 20) {}

  [[nodiscard]] Buffer allocate(std::size_t size) override { return pool_.allocate(size); }
  [[nodiscard]] const MemoryLimits& limits() const override { return limits_; }
  void admit_record(std::size_t /*size*/) override {}

  Pulse pulse;

 private:
  MemoryLimits limits_;
  MemoryPool pool_;
};

}  // namespace mr::detail
