#include "stderr_relay.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "process/console.hpp"

namespace mr::actors {

void StderrRelay::start(detail::File pipe) {
  thread_ = std::jthread([this, pipe = std::move(pipe)](const std::stop_token& stop) { pass_on(stop, pipe); });
}

std::string StderrRelay::finish() {
  thread_ = {};
  return tail_.substr(0, tail_.find_last_not_of('\n') + 1);
}

void StderrRelay::pass_on(const std::stop_token& stop, const detail::File& pipe) {
  constexpr std::size_t kTailBytes = 4 << 10;
  constexpr int kStopCheckMs = 50;
  std::array<char, 1 << 16> buffer{};
  // A child of the child may keep the pipe open. What the child wrote is all there by the time of the stop.
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    pollfd readable{pipe.descriptor(), POLLIN, 0};
    if (poll(&readable, 1, is_last ? 0 : kStopCheckMs) != 1) continue;
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe.descriptor(), buffer.data(), buffer.size()));
    if (count <= 0) return;
    const std::string text(buffer.data(), static_cast<std::size_t>(count));
    detail::pass_on_output(text);
    tail_ += text;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  }
}

}  // namespace mr::actors
