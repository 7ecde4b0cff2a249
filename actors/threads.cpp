#include "threads.hpp"

#include <utility>

namespace mr::actors {

Threads::~Threads() {
  std::unique_lock lock(mutex_);
  all_idle_.wait(lock, [this] { return unfinished_ == 0; });
  is_closed_ = true;
  has_work_.notify_all();
}

void Threads::start(std::function<void()> work) {
  {
    const std::scoped_lock lock(mutex_);
    if (unfinished_ == threads_.size()) threads_.emplace_back([this] { serve(); });
    waiting_.push_back(std::move(work));
    ++unfinished_;
  }
  has_work_.notify_one();
}

void Threads::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [this] { return is_closed_ || !waiting_.empty(); });
    if (is_closed_) return;
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    std::exchange(work, {})();
    lock.lock();
    if (--unfinished_ == 0) all_idle_.notify_all();
  }
}

}  // namespace mr::actors
