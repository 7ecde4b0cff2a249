#include "network/socket.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <system_error>

namespace mr::detail {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses resolve(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found))
    throw NetworkError(fmt::format("cannot find {}: {}.", endpoint.host, gai_strerror(error)));
  return {found, freeaddrinfo};
}

void set_option(int socket, int level, int option, int value = 1) {
  setsockopt(socket, level, option, &value, sizeof value);
}

/// The kernel's keep-alive ends idle connections to hosts that have vanished.
File tuned(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  return {socket, "a socket"};
}

Endpoint end_of(const File& socket, int (*get_name)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (get_name(socket.descriptor(), generic, &size) != 0 ||
      getnameinfo(generic, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV) !=
          0)
    return {};
  return {host.data(), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

}  // namespace

File connect_to(const Endpoint& endpoint, const Wait& wait) {
  const Addresses addresses = resolve(endpoint);
  std::string problem;
  for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
    try {
      const int made = ::socket(address->ai_family, SOCK_STREAM | kSocketFlags, 0);
      if (made < 0) throw std::system_error(errno, std::generic_category());
      File socket = tuned(made);
      int error = connect(made, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
      if (error == EINPROGRESS) {
        wait(made, POLLOUT);
        socklen_t size = sizeof error;
        getsockopt(made, SOL_SOCKET, SO_ERROR, &error, &size);
      }
      if (error != 0) throw std::system_error(error, std::generic_category());
      return socket;
    } catch (const std::system_error& error) {
      problem = error.code().message() + ".";
    } catch (const NetworkError& error) {
      problem = error.what();
    }
  }
  throw NetworkError(fmt::format("cannot connect to {}: {}", to_string(endpoint), problem));
}

File listen_on(const std::string& host, PortRange ports) {
  int error = 0;
  for (std::uint32_t port = ports.first; port <= ports.last; ++port) {
    const Addresses addresses = resolve({host, static_cast<std::uint16_t>(port)});
    for (const addrinfo* address = addresses.get(); address != nullptr; address = address->ai_next) {
      const int made = ::socket(address->ai_family, SOCK_STREAM | kSocketFlags, 0);
      error = errno;
      if (made < 0) continue;
      File socket(made, "a socket");
      set_option(made, SOL_SOCKET, SO_REUSEADDR);
      set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
      if (bind(made, address->ai_addr, address->ai_addrlen) == 0 && listen(made, SOMAXCONN) == 0) return socket;
      error = errno;
      // A client would reach the port's owner by this address, before it tried another.
      if (error == EADDRINUSE) break;
    }
  }
  const std::string message = fmt::format("cannot listen on {}{}: {}.", to_string({host, ports.first}),
                                          ports.last == ports.first ? "" : fmt::format("-{}", ports.last),
                                          std::generic_category().message(error));
  if (error == EADDRINUSE) throw PortsInUse(message);
  throw PlacedError(message);
}

std::optional<File> accept_from(const File& listener) {
  const int socket = accept4(listener.descriptor(), nullptr, nullptr, kSocketFlags);
  return socket < 0 ? std::nullopt : std::optional(tuned(socket));
}

std::uint16_t local_port(const File& socket) { return end_of(socket, getsockname).port; }

bool does_host_answer(int socket, std::chrono::milliseconds within) {
  tcp_info state{};
  socklen_t size = sizeof state;
  if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &size) != 0) return false;
  // Once the receiver's buffer is full, only probes go out, and those ever more rarely.
  return state.tcpi_last_ack_recv < within.count() || (state.tcpi_unacked == 0 && state.tcpi_probes < 2);
}

bool stays_on_host(const File& socket) { return end_of(socket, getsockname).host == end_of(socket, getpeername).host; }

}  // namespace mr::detail
