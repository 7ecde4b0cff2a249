#pragma once

#include <condition_variable>
#include <thread>

#include "storage/s3/client.hpp"

namespace mr::detail::s3 {

/// An empty object that is written again and again, so that its age tells other hosts whether its owner lives.
/// Thread-safe.
class Lease {
 public:
  /// Others may take it for abandoned once it is `term` old.
  Lease(std::string path, std::chrono::seconds term) : path_(std::move(path)), term_(term) {}

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Writes it, and goes on doing so.
  void begin();
  /// Leaves the object there.
  void stop_renewing();
  /// True if it has been begun, and was at no time since even half as old as its term.
  [[nodiscard]] bool holds() const { return Clock::now() - renewed_.load() < term_ / 2; }

 private:
  using Clock = std::chrono::system_clock;  // It goes on while the host sleeps.

  void renew(const std::stop_token& stop);

  const std::string path_;
  const std::chrono::seconds term_;
  std::atomic<Clock::time_point> renewed_{};
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace mr::detail::s3
