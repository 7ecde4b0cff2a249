#pragma once

#include <list>

#include "network/tls.hpp"

namespace mr::detail {

/// A port that hands on only clients with a trusted certificate. The others cost no thread and little memory, and
/// cannot keep anybody out by staying silent.
class Listener {
 public:
  /// Throws Error if no port is free.
  Listener(const Network& network, const std::string& host, PortRange ports)
      : network_(network), socket_(listen_on(host, ports)) {}

  [[nodiscard]] std::uint16_t port() const { return local_port(socket_); }

  /// Waits for the next client to complete its handshake.
  [[nodiscard]] std::unique_ptr<TlsStream> accept();

 private:
  struct Newcomer {
    std::unique_ptr<TlsStream> stream;
    std::chrono::steady_clock::time_point deadline;
    short events;
  };

  void admit();

  const Network& network_;
  File socket_;
  std::list<Newcomer> newcomers_;  ///< The oldest first.
};

}  // namespace mr::detail
