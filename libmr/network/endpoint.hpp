#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mr::detail {

struct Endpoint {
  std::string host;  ///< A name, or an IPv4 or IPv6 address.
  std::uint16_t port = 0;
};

/// From `first` to `last`. Port 0 stands for any that is free.
struct PortRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;
};

/// "host:port" or "[IPv6]:port". Throws UsageError.
Endpoint parse_endpoint(std::string_view text);
std::string to_string(const Endpoint& endpoint);

/// "port" or "first-last". Throws UsageError.
PortRange parse_port_range(std::string_view text);

}  // namespace mr::detail
