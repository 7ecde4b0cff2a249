#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mr::actors {

/// Gives each piece of work a thread to itself at once. Threads are used again, because starting one takes longer than
/// a brief task does. Thread-safe.
class Threads {
 public:
  Threads() = default;
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  /// Waits for all work, also for what that still starts.
  ~Threads();

  /// `work` must not throw. Throws std::system_error if there is no thread to be had.
  void start(std::function<void()> work);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable all_idle_;
  std::deque<std::function<void()>> waiting_;
  std::size_t unfinished_ = 0;
  bool is_closed_ = false;
  std::vector<std::jthread> threads_;  ///< Last, so that they end first.
};

}  // namespace mr::actors
