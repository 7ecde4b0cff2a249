#include "storage/s3/lease.hpp"

namespace mr::detail::s3 {

void Lease::begin() {
  stop_renewing();
  const Clock::time_point now = Clock::now();
  Client().put(path_, {});
  const std::scoped_lock lock(mutex_);
  renewed_ = now;
  thread_ = std::jthread([this](const std::stop_token& stop) { renew(stop); });
}

void Lease::stop_renewing() {
  const std::scoped_lock lock(mutex_);
  thread_ = {};
  renewed_ = Clock::time_point();
}

void Lease::renew(const std::stop_token& stop) {
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any never_notified;
  while (!never_notified.wait_for(lock, stop, term_ / 12, [&] { return stop.stop_requested(); }) && holds()) {
    try {
      const Clock::time_point now = Clock::now();
      Client([&] { return stop.stop_requested(); }).put(path_, {});
      if (holds()) renewed_ = now;
    } catch (const std::exception&) {
      // The next turn may come in time.
    }
  }
}

}  // namespace mr::detail::s3
