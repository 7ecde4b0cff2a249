/// The typed readers of sorted records.
#pragma once

#include <mr/detail/sinks.hpp>
#include <mr/detail/steps.hpp>
#include <mr/group.hpp>

namespace mr::detail {

/// Runs `work`, and if that throws, names the key or the row as the place.
template <class T, class Work>
[[gnu::always_inline]] inline void blaming(Scope& scope, const char* what, const T& culprit, Work work) {
  try {
    work();
  } catch (...) {
    if (scope.failed_at.empty()) scope.failed_at.append(what).append(" ").append(describe(culprit));
    throw;
  }
}

template <class K, class V>
class GroupReader {
 public:
  GroupReader() : GroupReader(Grouping{}) {}
  explicit GroupReader(Grouping grouping) : group_(std::move(grouping)) {}

  /// Calls `reduce(key, group)` for each group, and returns how many there were.
  template <class Reduce>
  std::uint64_t for_each(Scope& scope, RecordStream& records, Reduce reduce) {
    std::uint64_t count = 0;
    for (; records.peek() != nullptr; ++count) {
      if (scope.pulse.is_beat_due()) [[unlikely]]
        scope.show_life();
      open(scope, records, true);
      DecodedText text;
      const K key = group_.decode_key(key_bytes(), text);
      blaming(scope, "key", key, [&] {
        reduce(key, group_);
        skip_rest();
      });
    }
    return count;
  }

  /// The group of the stream's next record, or an empty one.
  Group<K, V>& open(const Scope& scope, RecordStream& records, bool has_records) {
    group_.check_views_ = scope.job.check_views;
    group_.is_empty_ = !has_records;
    if (has_records) group_.start(records);
    return group_;
  }

  void skip_rest() {
    while (group_.record_ != nullptr) group_.step();
  }

  /// The current group's first key, encoded.
  [[nodiscard]] std::string_view key_bytes() const { return group_.first_key_; }

 private:
  Group<K, V> group_;
};

/// Runs a function of (key, group, emit).
template <class K, class V, class Out, class F>
class Reducer final : public SortedReader {
 public:
  Reducer(Task& task, Consumers consumers, Grouping grouping, const F& function)
      : task_(task), context_(task), groups_(std::move(grouping)), function_(function), outlet_(std::move(consumers)) {}

  void open() override { run_setup(function_, context_); }
  void close() override {
    run_cleanup(function_, context_, emit_);
    emit_.check();
  }

  void read(std::span<RecordStream* const> inputs) override {
    RecordStream& records = *inputs.front();
    static_assert(std::is_void_v<CallResult<F, const K&, Group<K, V>&, decltype(emit_)&>>,
                  "reduce<Out>() takes a function of (key, auto& values, auto& emit) that returns nothing. "
                  "mr::Context& may follow.");
    const std::uint64_t groups = groups_.for_each(task_, records, [this](const K& key, Group<K, V>& group) {
      call(function_, context_, key, group, emit_);
      emit_.check();
    });
    task_.count(Builtin::REDUCE_INPUT_GROUPS, groups);
  }

 private:
  Task& task_;
  Context context_;
  GroupReader<K, V> groups_;
  F function_;
  Outlet<Out> outlet_;
  Emitter<Out, Outlet<Out>> emit_{outlet_};
};

/// Makes a function that emits (key, result) of one that returns the result.
template <class F>
struct EmitResult {
  F function;

  void setup(Context& context) { run_setup(function, context); }
  void cleanup(Context& context) { run_cleanup(function, context); }

  template <class K, class V, class E>
  void operator()(const K& key, Group<K, V>& group, E& emit, Context& context) {
    emit(key, call(function, context, key, group));
  }
};

/// Runs a function of (key, group) that returns or emits the values to keep under that key.
template <class K, class V, class F>
class Combiner final : public SortedReader {
 public:
  Combiner(Scope& scope, ByteSink& out, const F& function)
      : scope_(scope), context_(scope), function_(function), out_(out) {}

  void open() override { run_setup(function_, context_); }
  void close() override { run_cleanup(function_, context_); }

  void read(std::span<RecordStream* const> inputs) override {
    RecordStream& records = *inputs.front();
    const auto keep = [this](const V& value) { append_record(out_, groups_.key_bytes(), value); };
    Emitter<V, decltype(keep)> emit(keep);
    groups_.for_each(scope_, records, [&](const K& key, Group<K, V>& group) {
      if constexpr (TakesArguments<F, const K&, Group<K, V>&>) {
        static_assert(std::convertible_to<CallResult<F, const K&, Group<K, V>&>, V>,
                      "A combiner returns the value type.");
        emit(call(function_, context_, key, group));
      } else {
        static_assert(TakesArguments<F, const K&, Group<K, V>&, decltype(emit)&>,
                      "combine() takes a function of (key, auto& values) that returns one value, or of (key, auto& "
                      "values, auto& emit) that emits values. mr::Context& may follow.");
        call(function_, context_, key, group, emit);
        emit.check();
      }
    });
  }

 private:
  Scope& scope_;
  Context context_;
  F function_;
  ByteSink& out_;
  GroupReader<K, V> groups_;
};

/// Runs a function of (pair, emit) on one sorted stretch.
template <class K, class V, class F>
class StepCombiner final : public SortedReader {
 public:
  StepCombiner(Scope& scope, ByteSink& out, const F& function) : context_(scope), step_{{function}}, keep_{out} {}

  void open() override { step_.open(context_); }
  void close() override { step_.close(keep_, context_); }

  void read(std::span<RecordStream* const> inputs) override {
    DecodedText text;
    for (auto batch = inputs.front()->take_batch(); !batch.empty();
         batch = inputs.front()->take_batch(), text.clear()) {
      for (const Record& record : batch) step_(KeyAndValue<K, V>::read(record, text), keep_, context_);
    }
  }

 private:
  struct Keep {
    ByteSink& out;
    void operator()(const std::pair<K, V>& pair) const { append_record(out, pair.first, pair.second); }
  };

  Context context_;
  EmitStep<std::pair<K, V>, F> step_;
  Keep keep_;
};

/// Passes sorted rows on as they are.
template <class Layout>
class RowReader final : public SortedReader {
 public:
  RowReader(Task& task, Consumers consumers) : task_(task), outlet_(std::move(consumers)) {}

  void open() override {}
  void close() override {}

  void read(std::span<RecordStream* const> inputs) override {
    RecordStream& records = *inputs.front();
    std::uint64_t groups = 0;
    DecodedText text;
    for (auto batch = records.take_batch(); !batch.empty(); batch = records.take_batch()) {
      for (const SortedRecord& record : batch) {
        const Row row = Layout::read(record, text);
        blaming(task_, "row", row, [&] { outlet_(row); });
        text.clear();
        groups += record.repeats_key ? 0 : 1;
      }
    }
    task_.count(Builtin::REDUCE_INPUT_GROUPS, groups);
  }

 private:
  using Row = typename Layout::Out;

  Task& task_;
  Outlet<Row> outlet_;
};

}  // namespace mr::detail
