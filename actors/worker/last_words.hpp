/// How a worker process says on stderr which record it died of.
#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <vector>

namespace mr::actors {

/// From now on, a crash in an attempt names its place, and then takes its usual course.
void name_place_of_crashes();

/// While this lives, the thread can name its place even if it has run out of stack.
class SpareStack {
 public:
  SpareStack();
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() { sigaltstack(&earlier_, nullptr); }

 private:
  std::vector<char> memory_;
  stack_t earlier_{};
};

/// User code cannot be interrupted, so this has the thread name its place, and ends the process.
[[noreturn]] void die_of_stuck(pthread_t thread, std::chrono::milliseconds timeout);

}  // namespace mr::actors
