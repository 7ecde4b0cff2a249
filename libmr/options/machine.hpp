/// What this process may use, by the hardware, its CPU affinity and its cgroups.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mr::detail {

std::uint32_t available_threads();
std::uint64_t available_memory();

/// Raises the limit as far as it may go, for a socket for each peer or a file for each folder, and returns it.
std::uint64_t allow_many_open_files();

std::string host_name();

/// That of `ulimit -v`, in bytes.
std::optional<std::uint64_t> address_space_limit();
/// Keeps the heap from reserving more of that than it uses. Call before threads start.
void fit_into_address_space();

}  // namespace mr::detail
