#include "worker/last_words.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "process/console.hpp"
#include "task/attempt.hpp"

namespace mr::actors {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;

/// Allocates nothing, since the heap may be what broke.
void name_place(int signal) {
  if (const detail::Scope* const attempt = detail::attempt_on_this_thread()) {
    std::array<char, 1024> line{};
    const detail::RowPlace place = attempt->place();
    const auto written =
        place.file.empty()
            ? fmt::format_to_n(line.data(), line.size(), "libmr: in stage {}, task {}\n", attempt->id.stage + 1,
                               attempt->id.task)
            : fmt::format_to_n(line.data(), line.size(), "libmr: in stage {}, task {}, at byte {} of {}\n",
                               attempt->id.stage + 1, attempt->id.task, place.offset, place.file);
    [[maybe_unused]] const auto ignored = write(STDERR_FILENO, line.data(), std::min(written.size, line.size()));
  }
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  static_cast<void>(std::raise(signal));
}

void name_place_on(int signal) {
  struct sigaction action {};
  action.sa_handler = name_place;
  action.sa_flags = SA_ONSTACK;
  sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
}

}  // namespace

void name_place_of_crashes() {
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) name_place_on(signal);
}

SpareStack::SpareStack() : memory_(static_cast<std::size_t>(SIGSTKSZ) + (32 << 10)) {
  const stack_t spare{memory_.data(), 0, memory_.size()};
  sigaltstack(&spare, &earlier_);
}

void die_of_stuck(pthread_t thread, std::chrono::milliseconds timeout) {
  detail::report(
      fmt::format("libmr: a task made no progress for {:g} s. If it is only slow, call Context::progress() or raise "
                  "--task-timeout.\n",
                  std::chrono::duration<double>(timeout).count()));
  static_cast<void>(std::signal(SIGALRM, SIG_DFL));
  name_place_on(SIGALRM);
  pthread_kill(thread, SIGALRM);
  // A thread that waits for a disk takes no signal.
  sleep(1);  // NOLINT(concurrency-mt-unsafe)
  _exit(1);
}

}  // namespace mr::actors
