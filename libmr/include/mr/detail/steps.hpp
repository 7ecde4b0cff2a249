/// The narrow steps, and the loop that fuses them.
#pragma once

#include <mr/detail/operator.hpp>
#include <mr/detail/ownership.hpp>
#include <mr/detail/user_function.hpp>

namespace mr::detail {

/// A step calls `next` for each row that it makes of an input row.
template <class F>
struct Step {
  F function;

  void open(Context& context) { run_setup(function, context); }
  template <class Next>
  void close(Next& /*next*/, Context& context) {
    run_cleanup(function, context);
  }
};

template <class F>
struct MapStep : Step<F> {
  static constexpr std::string_view kName = "map";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(Row&& row, Next& next, Context& context) {
    next(call_on_row(this->function, context, std::forward<Row>(row)));
  }
};

template <class F>
struct FilterStep : Step<F> {
  static constexpr std::string_view kName = "filter";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(Row&& row, Next& next, Context& context) {
    if (call_on_row(this->function, context, std::as_const(row))) next(std::forward<Row>(row));
  }
};

template <class F>
struct MapValuesStep : Step<F> {
  static constexpr std::string_view kName = "map_values";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(const Row& row, Next& next, Context& context) {
    using Value = RowResult<F, typename Row::second_type>;
    next(std::pair<typename Row::first_type, Value>(row.first, call_on_row(this->function, context, row.second)));
  }
};

/// The steps after which rows are still partitioned as they were.
template <class S>
concept KeepsKeys = kIsInstance<S, FilterStep> || kIsInstance<S, MapValuesStep>;

template <class F>
struct KeyByStep : Step<F> {
  static constexpr std::string_view kName = "key_by";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(const Row& row, Next& next, Context& context) {
    // The row is copied, not moved, because the key may be a view into it.
    next(std::pair<RowResult<F, Row>, Row>(call_on_row(this->function, context, row), row));
  }
};

/// flat_map with a function that returns a range or an optional.
template <class F>
struct FlattenStep : Step<F> {
  static constexpr std::string_view kName = "flat_map";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(Row&& row, Next& next, Context& context) {
    auto&& results = call_on_row(this->function, context, std::forward<Row>(row));
    if constexpr (Optional<std::remove_cvref_t<decltype(results)>>) {
      if (results) next(*std::forward<decltype(results)>(results));
    } else {
      for (const auto& result : results) next(result);
    }
  }
};

template <class Results>
concept Flattenable = Optional<Results> || requires(Results& results) {
  *std::begin(results);
};

template <class Results>
auto element_of(Results& results) {
  if constexpr (Optional<Results>) {
    return *results;
  } else {
    return *std::begin(results);
  }
}

/// flat_map with a function that emits.
template <class Out, class F>
struct EmitStep : Step<F> {
  static constexpr std::string_view kName = "flat_map";

  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(Row&& row, Next& next, Context& context) {
    Emitter<Out, Next> emit(next);
    static_assert(std::is_void_v<RowResult<F, std::remove_cvref_t<Row>, decltype(emit)>>,
                  "flat_map<Out>() takes a function of (row, auto& emit) that returns nothing. A pair may be taken "
                  "as (key, value), and mr::Context& may follow.");
    call_on_row(this->function, context, std::forward<Row>(row), emit);
    emit.check();
  }

  template <class Next>
  void close(Next& next, Context& context) {
    Emitter<Out, Next> emit(next);
    run_cleanup(this->function, context, emit);
    emit.check();
  }
};

/// Runs rows through `Steps` into `Sink` in one inlined loop. A sink has `add(row)`, `settle()` and `close()`.
template <class In, class Sink, class... Steps>
class FusedChain final : public Receiver<In> {
 public:
  template <class MakeSink>
  FusedChain(Task& task, std::tuple<Steps...> steps, MakeSink make_sink)
      : context_(task), steps_(std::move(steps)), sink_(make_sink()) {}

  void open() override {
    std::apply([this](auto&... steps) { (steps.open(context_), ...); }, steps_);
  }

  void push(std::span<const In> rows, std::size_t& position) override {
    Pulse& pulse = scope_of(context_).pulse;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      position = i;
      if (pulse.is_beat_due()) [[unlikely]]
        scope_of(context_).show_life();
      if constexpr (kChecksViews<In>) {
        if (scope_of(context_).job.check_views) {
          From<0>{*this}(std::as_const(std::make_unique<Kept<In>>(rows[i])->value));
          continue;
        }
      }
      From<0>{*this}(rows[i]);
    }
  }

  [[nodiscard]] bool wants_rows() const override {
    const auto wants = [](const auto& part) {
      if constexpr (requires { part.wants_rows(); }) {
        return part.wants_rows();
      } else {
        return true;
      }
    };
    return wants(sink_) && std::apply([&](const auto&... steps) { return (wants(steps) && ...); }, steps_);
  }

  void settle() override { sink_.settle(); }
  void close() override { close_from<0>(); }

 private:
  /// The chain from step I on.
  template <std::size_t I>
  struct From {
    FusedChain& chain;

    template <class Row>
    [[gnu::always_inline]] void operator()(Row&& row) const {
      if constexpr (I == sizeof...(Steps)) {
        try {
          chain.sink_.add(std::forward<Row>(row));
        } catch (...) {
          if constexpr (!requires { Sink::kRunsSteps; }) scope_of(chain.context_).has_broken_sink = true;
          throw;
        }
      } else {
        From<I + 1> next{chain};
        std::get<I>(chain.steps_)(std::forward<Row>(row), next, chain.context_);
      }
    }
  };

  template <std::size_t I>
  void close_from() {
    if constexpr (I == sizeof...(Steps)) {
      sink_.close();
    } else {
      From<I + 1> next{*this};
      std::get<I>(steps_).close(next, context_);
      close_from<I + 1>();
    }
  }

  Context context_;
  std::tuple<Steps...> steps_;
  Sink sink_;
};

}  // namespace mr::detail
