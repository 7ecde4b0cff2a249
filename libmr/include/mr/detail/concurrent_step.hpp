/// The step behind Dataset::map_concurrently.
#pragma once

#include <mr/detail/ownership.hpp>
#include <mr/detail/user_function.hpp>

#include <deque>

namespace mr::detail {

/// Threads that work on a task's rows. Calls are taken back in the order in which they were given.
class CallQueue {
 public:
  /// Gets the number of the thread that makes it, and that thread's context.
  using Call = std::function<void(std::size_t, Context&)>;

  /// Throws UsageError unless that many threads are allowed.
  static void check(std::size_t threads);

  CallQueue(Scope& task, std::size_t threads);
  CallQueue(const CallQueue&) = delete;
  CallQueue& operator=(const CallQueue&) = delete;
  /// Waits for the calls that have begun.
  ~CallQueue();

  /// `bytes` is the memory that the call holds until it is taken back.
  void add(Call call, std::size_t bytes);
  [[nodiscard]] bool full() const;

  /// Waits for the oldest call and then runs `use`, with the task's place set to that call's row.
  /// Throws what either threw.
  void take_oldest(const std::function<void()>& use);

  /// Adds the threads' counters to the task's. No call is waiting.
  void collect_counters();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class T, class Out, class F>
class ConcurrentStep {
 public:
  static constexpr std::string_view kName = "map_concurrently";

  ConcurrentStep(F function, std::size_t threads) : function_(std::move(function)), threads_(threads) {
    CallQueue::check(threads);
  }
  ConcurrentStep(const ConcurrentStep& other) : function_(other.function_), threads_(other.threads_) {}
  ConcurrentStep& operator=(const ConcurrentStep&) = delete;
  ~ConcurrentStep() = default;

  void open(Context& context) {
    while (copies_.size() < threads_) run_setup(copies_.emplace_back(function_), context);
    queue_.emplace(scope_of(context), threads_);
  }

  template <class Next>
  void operator()(const T& row, Next& next, Context& /*context*/) {
    Slot& slot = slots_.emplace_back(Slot{Kept<T>(row)});
    queue_->add(
        [this, &slot](std::size_t thread, Context& context) {
          slot.result.emplace(call_on_row(copies_[thread], context, std::as_const(slot.row.value)));
        },
        heap_bytes(row));
    while (queue_->full()) pass_oldest(next);
  }

  template <class Next>
  void close(Next& next, Context& context) {
    while (!slots_.empty()) pass_oldest(next);
    queue_->collect_counters();
    for (F& copy : copies_) run_cleanup(copy, context);
  }

 private:
  struct Slot {
    Kept<T> row;
    std::optional<Kept<Out>> result{};
  };

  template <class Next>
  void pass_oldest(Next& next) {
    queue_->take_oldest([&] { next(std::move(slots_.front().result->value)); });
    slots_.pop_front();
  }

  F function_;
  std::size_t threads_;
  std::deque<F> copies_;
  std::deque<Slot> slots_;
  std::optional<CallQueue> queue_;  ///< Last, so that its threads end first.
};

}  // namespace mr::detail
