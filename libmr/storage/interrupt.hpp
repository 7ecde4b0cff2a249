#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace mr::detail {

/// While one of these lives, SIGINT, SIGTERM and SIGHUP run its `clean_up` before they end the process as usual.
/// Tasks are not waited for, since user code may be stuck. A signal that the program handles or ignores is left alone.
class InterruptGuard {
 public:
  explicit InterruptGuard(std::function<void()> clean_up);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  /// Puts off any clean-up while the lock is held. Never returns once one has begun.
  [[nodiscard]] static std::unique_lock<std::mutex> postpone();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace mr::detail
