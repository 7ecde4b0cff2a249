#include <fmt/core.h>
#include <mr/detail/concurrent_step.hpp>
#include <mr/error.hpp>

#include <condition_variable>
#include <future>
#include <thread>

namespace mr::detail {
namespace {

constexpr std::size_t kMaxThreads = 1024;
/// So many rows wait for each thread, so that one slow call does not leave the others idle.
constexpr std::size_t kRowsPerThread = 8;
constexpr std::size_t kMaxWaitingBytes = 4 << 20;

}  // namespace

struct CallQueue::State {
  using Work = std::packaged_task<void(std::size_t, Scope&)>;
  struct Waiting {
    std::future<void> done;
    RowPlace place;
    std::size_t bytes;
  };

  explicit State(Scope& owner) : task(owner) {}

  void serve(const std::stop_token& stop, std::size_t thread) {
    std::unique_lock lock(mutex);
    while (work_added.wait(lock, stop, [this] { return !work.empty(); }) && !stop.stop_requested()) {
      Work next = std::move(work.front());
      work.pop_front();
      lock.unlock();
      next(thread, scopes[thread]);
      lock.lock();
    }
  }

  Scope& task;
  std::deque<Waiting> waiting;
  std::size_t waiting_bytes = 0;
  std::deque<Scope> scopes;

  std::mutex mutex;
  std::condition_variable_any work_added;
  std::deque<Work> work;
  std::vector<std::jthread> threads;  // Last, so that they end first.
};

void CallQueue::check(std::size_t threads) {
  if (threads < 1 || threads > kMaxThreads)
    throw UsageError(fmt::format("map_concurrently() takes 1 to {} threads.", kMaxThreads));
}

CallQueue::CallQueue(Scope& task, std::size_t threads) : state_(std::make_unique<State>(task)) {
  for (std::size_t thread = 0; thread < threads; ++thread)
    state_->scopes.emplace_back(task.id, task.tasks, task.job, task.pulse);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    state_->threads.emplace_back(
        [&state = *state_, thread](const std::stop_token& stop) { state.serve(stop, thread); });
  }
}

CallQueue::~CallQueue() {
  for (std::jthread& thread : state_->threads) thread.request_stop();
}

void CallQueue::add(Call call, std::size_t bytes) {
  const RowPlace place = state_->task.place();
  State::Work work([call = std::move(call), place](std::size_t thread, Scope& scope) {
    scope.earlier_row = place;
    Context context(scope);
    call(thread, context);
  });
  state_->waiting.push_back({work.get_future(), place, bytes});
  state_->waiting_bytes += bytes;
  {
    const std::scoped_lock lock(state_->mutex);
    state_->work.push_back(std::move(work));
  }
  state_->work_added.notify_one();
}

bool CallQueue::full() const {
  return state_->waiting.size() >= kRowsPerThread * state_->threads.size() || state_->waiting_bytes > kMaxWaitingBytes;
}

void CallQueue::take_oldest(const std::function<void()>& use) {
  State::Waiting oldest = std::move(state_->waiting.front());
  state_->waiting.pop_front();
  state_->waiting_bytes -= oldest.bytes;

  const std::optional<RowPlace> before = std::exchange(state_->task.earlier_row, oldest.place);
  try {
    oldest.done.get();
    use();
  } catch (...) {
    const auto& [file, offset] = oldest.place;
    if (state_->task.failed_at.empty())
      state_->task.failed_at = file.empty() ? "map_concurrently" : fmt::format("{} at byte {}", file, offset);
    throw;
  }
  state_->task.earlier_row = before;
}

void CallQueue::collect_counters() {
  Counters counted;
  for (const Scope& scope : state_->scopes) scope.counters.add_to(counted);
  for (const auto& [group, values] : counted.groups()) {
    for (const auto& [name, value] : values) state_->task.counters.find(group, name) += value;
  }
}

}  // namespace mr::detail
