#pragma once

#include "messages.hpp"

namespace mr::actors {

struct NodeOptions {
  Endpoint listen;
  PortRange worker_ports{};
  Options resources{};  ///< Its threads, memory, scratch, cache size and credentials.
};

/// `mr node`: serves drivers until the process is ended. Throws if it cannot start.
[[noreturn]] void run_node(NodeOptions options);

/// Asks a node as a driver would. Throws Error if it does not answer.
NodeStatus status_of(const Network& network, const Endpoint& node);

}  // namespace mr::actors
