#pragma once

#include "node/node.hpp"
#include "node/node_capacity.hpp"
#include "runtime.hpp"

namespace mr::actors {

/// A node gets no records, only requests and chunks of files.
inline constexpr std::size_t kLargestNodeFrame = 16 << 20;

/// The node's actor for one driver's connection. It fills the cache and runs one worker, and when the connection ends,
/// so do the worker and the leases.
void run_tenant(Self& self, Channel channel, const NodeOptions& options, NodeCapacity& capacity);

}  // namespace mr::actors
