/// Mutual TLS 1.3 on non-blocking sockets. There is no way to have a connection without it.
#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "network/credentials.hpp"
#include "network/socket.hpp"

struct ssl_st;
struct ssl_ctx_st;

namespace mr::detail {

/// One end refused the other's certificate or version. Another try would fare no better.
class Rejected : public PlacedError {
 public:
  using PlacedError::PlacedError;
};

/// How long a silent peer is waited for.
enum class Patience { until_timeout, while_host_answers, endless };

/// What the connections under one set of credentials share. It outlives them. Thread-safe.
class Network {
 public:
  /// A peer is given up when it has been silent for `timeout`. Throws UsageError if the credentials are unusable.
  Network(const Credentials& credentials, std::chrono::milliseconds timeout);

  [[nodiscard]] std::chrono::milliseconds timeout() const { return timeout_; }

  /// As a `Wait`.
  void wait(int descriptor, short events, Patience patience = Patience::until_timeout) const;
  /// Makes every wait throw, from now on.
  void stop() const;

 private:
  friend class TlsStream;

  std::shared_ptr<ssl_ctx_st> context_;
  std::chrono::milliseconds timeout_;
  File stopped_;
};

/// One thread may read while another writes. Calls throw NetworkError or Rejected.
class TlsStream {
 public:
  enum class Side { client, server };

  TlsStream(const Network& network, File socket, Side side);
  TlsStream(const TlsStream&) = delete;
  TlsStream& operator=(const TlsStream&) = delete;
  ~TlsStream() = default;

  /// Takes the handshake as far as it goes without waiting. Returns the events to wait for, or 0 when it is done.
  [[nodiscard]] short shake_hands();

  /// Fills `into`. Returns how long it waited for the peer.
  std::chrono::nanoseconds read(std::span<char> into, bool patient = false);
  void write(std::string_view bytes);
  void flush();
  void outwait_suspension() { patience_ = Patience::while_host_answers; }
  /// Makes all calls throw, also those that wait.
  void close() const;

  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const File& socket() const { return socket_; }
  [[nodiscard]] const Network& network() const { return network_; }

 private:
  /// Calls OpenSSL once. Returns the events to wait for before calling again, or 0 if the call succeeded.
  template <class Call>
  short step(Call call);

  const Network& network_;
  File socket_;
  Side side_;
  Patience patience_ = Patience::until_timeout;
  std::mutex mutex_;
  std::shared_ptr<ssl_st> ssl_;
};

}  // namespace mr::detail
