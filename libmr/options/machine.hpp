/// What this process may use, by the hardware, its CPU affinity and its cgroups.
#pragma once

#include <cstdint>

namespace mr::detail {

std::uint32_t available_threads();
std::uint64_t available_memory();

/// Raises the limit as far as it may go, for a socket for each peer or a file for each folder, and returns it.
std::uint64_t allow_many_open_files();

}  // namespace mr::detail
