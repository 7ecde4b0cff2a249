#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr::detail {

struct AllocatedNode {
  std::string name;
  std::string address;  ///< Empty if Slurm does not tell.
  std::uint32_t cpus = 1;
  std::uint64_t memory = 0;                  ///< 0 if the allocation sets no limit.
  std::optional<std::uint32_t> het_group{};  ///< In a heterogeneous job.
  std::optional<std::uint32_t> gpus{};       ///< If a step has to ask for them.
};

/// Of the Slurm job that this process runs in. Throws UsageError if there is none.
std::vector<AllocatedNode> allocated_nodes();

/// Throws UsageError if it is not on the PATH.
std::string slurm_program(const std::string& name);

}  // namespace mr::detail
