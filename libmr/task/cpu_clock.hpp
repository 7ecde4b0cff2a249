#pragma once

#include <cstdint>
#include <ctime>

namespace mr::detail {

/// The processor time that the calling thread has used.
inline std::uint64_t thread_cpu_milliseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1000 + time.tv_nsec / 1'000'000);
}

}  // namespace mr::detail
