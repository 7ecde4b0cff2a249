#include <mr/detail/pulse.hpp>

#include "storage/file.hpp"

namespace mr::detail {

void Pulse::check_wanted() const {
  if (is_cancelled_) throw PlacedError("the attempt was cancelled.");
}

void Pulse::log(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if ((log_ += text).size() > 2 * kLogBytes) log_.erase(0, log_.size() - kLogBytes - 1);
}

void Pulse::set_status(std::string_view text) {
  constexpr std::size_t kLongest = 512;
  const std::scoped_lock lock(mutex_);
  status_ = text.substr(0, kLongest);
}

std::string Pulse::log() const {
  const std::scoped_lock lock(mutex_);
  return log_.size() <= kLogBytes ? log_ : "[...] " + log_.substr(log_.size() - kLogBytes);
}

std::string Pulse::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace mr::detail
