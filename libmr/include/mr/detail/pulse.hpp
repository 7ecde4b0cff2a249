#pragma once

#include <atomic>
#include <mutex>
#include <string>

namespace mr::detail {

/// How an attempt shows that and how it is getting on, and learns that it is no longer wanted. Thread-safe.
class Pulse {
 public:
  /// Cheap enough for every row. True a few times a second.
  [[nodiscard]] bool is_beat_due() const { return !has_beaten_.load(std::memory_order_relaxed); }
  void beat() { has_beaten_.store(true, std::memory_order_relaxed); }
  /// Throws if the attempt was cancelled.
  void check_wanted() const;
  void check() {
    beat();
    check_wanted();
  }

  /// True if there was a beat since the last call.
  [[nodiscard]] bool take_beat() { return has_beaten_.exchange(false, std::memory_order_relaxed); }
  void cancel() { is_cancelled_ = true; }
  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }

  /// Of the log, the last kLogBytes are kept.
  void log(std::string_view text);
  void set_status(std::string_view text);
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::string status() const;

  static constexpr std::size_t kLogBytes = 16 << 10;

 private:
  // Read for every row, so it shares its cache line with nothing else.
  alignas(64) std::atomic<bool> has_beaten_ = true;
  std::atomic<bool> is_cancelled_ = false;
  mutable std::mutex mutex_;
  std::string log_;
  std::string status_;
};

}  // namespace mr::detail
