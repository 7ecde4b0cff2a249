#pragma once

#include <mr/dataset.hpp>
#include <mr/detail/aggregate_sink.hpp>
#include <mr/detail/folds.hpp>

namespace mr {

/// A shuffle of (key, value) pairs, waiting for its reducer. Each partition's keys reach that in ascending order,
/// and each key's values in upstream order.
template <class Pairs>
class [[nodiscard]] Grouped {
  using K = typename Pairs::Row::first_type;
  using V = typename Pairs::Row::second_type;

 public:
  explicit Grouped(Pairs pairs) : pairs_(std::move(pairs)) {}

  /// Shrinks map output before it is shuffled. `combiner(key, values)` returns the value to keep in their place;
  /// `combiner(key, values, emit)` emits any number. It sees any stretch of a key's values, or may not run at all.
  template <class F>
  Grouped combine(F combiner) && {
    shuffle_.make_combiner = [combiner](detail::Scope& scope, detail::ByteSink& out) {
      return std::unique_ptr<detail::SortedReader>(new detail::Combiner<K, V, F>(scope, out, combiner));
    };
    return std::move(*this);
  }

  /// `reduce(f)` pairs each key with `f(key, values)`. `reduce<Out>(f)` calls `f(key, values, emit)`.
  /// `values` is an `mr::Group<K, V>&`.
  template <class Out = void, class F>
  [[nodiscard]] auto reduce(F reducer) && {
    using Sink = detail::ShuffleSink<std::pair<K, V>, detail::KeyAndValue<K, V>>;
    return read<V, Out>("reduce", pairs_.template shuffle_into<Sink>("group_by_key", shuffle_), std::move(reducer));
  }

  /// Pairs each key with its values folded by `function(a, b)`, which is associative and returns a value or changes
  /// `a`. With `std::plus`, integers are summed exactly, and a total that does not fit in V fails the job.
  template <class F>
  [[nodiscard]] auto fold(F function) && {
    if constexpr (detail::Integer<V> && (std::same_as<F, std::plus<>> || std::same_as<F, std::plus<V>>)) {
      return fold_with("reduce_by_key", detail::SumFold<V>{});
    } else {
      const auto start = [](F& /*add*/, const V& first) { return first; };
      return fold_with("reduce_by_key",
                       detail::UserFold<V, V, decltype(start), F, F, std::identity>(start, function, function, {}));
    }
  }

  /// Pairs each key with `finish(accumulator)`. Accumulators start as copies of `init`, take values by
  /// `add(accumulator, value)`, and are joined by `merge(earlier, later)`; both return the new accumulator or change
  /// their first parameter. Merging with `init` must change nothing.
  template <class Accumulator, class Add, class Merge, class Finish = std::identity>
  [[nodiscard]] auto aggregate(Accumulator init, Add add, Merge merge, Finish finish = {}) && {
    detail::require_encodable<Accumulator>();
    static_assert(std::invocable<Finish&, Accumulator>,
                  "aggregate()'s finish takes the accumulator and returns the result.");
    const auto start = [init](Add& add_first, const V& first) {
      Accumulator accumulator = init;
      detail::accumulate(add_first, accumulator, first);
      return accumulator;
    };
    return fold_with("aggregate", detail::UserFold<V, Accumulator, decltype(start), Add, Merge, Finish>(
                                      start, std::move(add), std::move(merge), std::move(finish)));
  }

 private:
  template <class Fold>
  auto fold_with(std::string_view name, const Fold& fold) {
    using Partial = typename Fold::Partial;
    if (shuffle_.make_combiner) detail::fail_combiner_on_fold();
    shuffle_.has_table = true;
    const detail::ShuffleId shuffle =
        pairs_.template shuffle_into<detail::AggregateSink<K, V, Fold>>(name, shuffle_, fold);
    return read<Partial, void>(name, shuffle, [fold = fold](const K& /*key*/, Group<K, Partial>& partials) mutable {
      return fold.total(partials);
    });
  }

  template <class Stored, class Out, class F>
  auto read(std::string_view name, detail::ShuffleId shuffle, F reducer) {
    if constexpr (std::is_void_v<Out>) {
      using Result = detail::CallResult<F, const K&, Group<K, Stored>&>;
      static_assert(detail::Returned<Result>,
                    "reduce() takes a function of (key, auto& values) that returns the key's result. For a function "
                    "of (key, auto& values, auto& emit), name the new row type: reduce<Out>(...).");
      return read<Stored, std::pair<K, Result>>(name, shuffle, detail::EmitResult<F>{std::move(reducer)});
    } else {
      return pairs_.template read_shuffle<Out, detail::Reducer<K, Stored, Out, F>>(name, shuffle, std::move(reducer));
    }
  }

  Pairs pairs_;
  detail::Shuffle shuffle_;
};

}  // namespace mr
