#include "storage/interrupt.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

namespace mr::detail {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

/// A handler may do next to nothing, so it wakes a thread.
struct Watcher {
  std::mutex mutex;
  std::list<std::function<void()>> clean_ups;
  sem_t woken{};
  std::atomic<int> signal = 0;
  std::atomic<pid_t> process = 0;  ///< The one that has the thread; a forked child does not.
};

Watcher& watcher() {
  static Watcher& instance = *new Watcher;  // The thread outlives static destructors.
  return instance;
}

void die_of(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  kill(getpid(), signal);
}

void on_signal(int signal) {
  // A second signal does not wait for the clean-up.
  if (watcher().process != getpid() || watcher().signal.exchange(signal) != 0) die_of(signal);
  sem_post(&watcher().woken);
}

void watch() {
  TEMP_FAILURE_RETRY(sem_wait(&watcher().woken));
  watcher().mutex.lock();  // For good: nothing may be published after this.
  for (const auto& clean_up : watcher().clean_ups) clean_up();
  die_of(watcher().signal);
  _exit(128 + watcher().signal);  // Process 1 of a container survives its own signals.
}

void replace_handlers(sighandler_t from, sighandler_t to) {
  for (const int signal : kSignals) {
    struct sigaction current {};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == from)
      static_cast<void>(std::signal(signal, to));
  }
}

}  // namespace

InterruptGuard::InterruptGuard(std::function<void()> clean_up) {
  const auto lock = postpone();
  if (watcher().process != getpid()) {
    sem_init(&watcher().woken, 0, 0);
    std::thread(watch).detach();
    watcher().process = getpid();
  }
  entry_ = watcher().clean_ups.insert(watcher().clean_ups.end(), std::move(clean_up));
  replace_handlers(SIG_DFL, on_signal);
}

InterruptGuard::~InterruptGuard() {
  const auto lock = postpone();
  watcher().clean_ups.erase(entry_);
  if (watcher().clean_ups.empty()) replace_handlers(on_signal, SIG_DFL);
}

std::unique_lock<std::mutex> InterruptGuard::postpone() { return std::unique_lock(watcher().mutex); }

}  // namespace mr::detail
