#include "network/endpoint.hpp"

#include <fmt/format.h>
#include <mr/error.hpp>

#include <charconv>

namespace mr::detail {
namespace {

bool parse_port(std::string_view text, std::uint16_t& port) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc() && end == text.end();
}

}  // namespace

Endpoint parse_endpoint(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (is_bracketed) host = host.substr(1, host.size() - 2);
  Endpoint endpoint{std::string(host)};
  if (colon == std::string_view::npos || host.empty() ||
      host.find_first_of(is_bracketed ? " []" : " []:") != std::string_view::npos ||
      !parse_port(text.substr(colon + 1), endpoint.port))
    throw UsageError(fmt::format("{:?} is not of the form HOST:PORT, or [ADDRESS]:PORT for IPv6.", text));
  return endpoint;
}

std::string to_string(const Endpoint& endpoint) {
  return endpoint.host.find(':') == std::string::npos ? fmt::format("{}:{}", endpoint.host, endpoint.port)
                                                      : fmt::format("[{}]:{}", endpoint.host, endpoint.port);
}

PortRange parse_port_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  PortRange range;
  if (!parse_port(text.substr(0, dash), range.first) || !parse_port(text.substr(dash + 1), range.last) ||
      range.first > range.last)
    throw UsageError(fmt::format("{:?} is not a range of ports, such as 7101-7108.", text));
  return range;
}

}  // namespace mr::detail
