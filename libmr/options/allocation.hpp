#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mr::detail {

struct AllocatedNode {
  std::string name;
  std::string address;
  std::uint32_t cpus = 1;
  std::uint64_t memory = 0;  ///< 0 if the allocation sets no limit.
};

/// Of the Slurm job that this process runs in. Throws UsageError if there is none.
std::vector<AllocatedNode> allocated_nodes();

/// Throws UsageError if it is not on the PATH.
std::string slurm_program(const std::string& name);

}  // namespace mr::detail
