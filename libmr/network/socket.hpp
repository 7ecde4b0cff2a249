/// Non-blocking TCP sockets.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "network/endpoint.hpp"
#include "storage/file.hpp"

namespace mr::detail {

/// The peer could not be reached, or is gone. Another try may succeed.
class NetworkError : public PlacedError {
 public:
  using PlacedError::PlacedError;
};

class PortsInUse : public PlacedError {
 public:
  using PlacedError::PlacedError;
};

/// Waits until a descriptor has the given events of poll(2). Throws NetworkError if it gives up.
using Wait = std::function<void(int, short)>;

/// Tries each address of the host in turn. Throws NetworkError.
File connect_to(const Endpoint& endpoint, const Wait& wait);

/// On the first port of the range that is free. Throws PortsInUse, or another Error.
File listen_on(const std::string& host, PortRange ports);
/// Nullopt if no client waits, or it cannot be taken now.
std::optional<File> accept_from(const File& listener);

std::uint16_t local_port(const File& socket);
/// False if the other end's kernel has acknowledged nothing for that long, though it had reason to.
bool does_host_answer(int socket, std::chrono::milliseconds within);
/// True if both ends have one address.
bool stays_on_host(const File& socket);

}  // namespace mr::detail
