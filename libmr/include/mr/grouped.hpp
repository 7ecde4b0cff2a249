#pragma once

#include <mr/dataset.hpp>
#include <mr/detail/aggregate_sink.hpp>
#include <mr/detail/shuffle_recipe.hpp>
#include <mr/detail/sum_folds.hpp>
#include <mr/keys.hpp>
#include <mr/split_points.hpp>

namespace mr {

/// A shuffle of (key, value) pairs. Say how it partitions, orders and groups, in any sequence, and end with a
/// reducer. By default keys are hashed to partitions, reach the reducer in ascending order, and bring their values
/// in upstream order. Unless `partition_by` says otherwise, a group is never split over partitions.
template <class Pairs, class ValueOrder>
class [[nodiscard]] Grouped {
  using K = typename Pairs::Row::first_type;
  using V = typename Pairs::Row::second_type;

 public:
  explicit Grouped(Pairs pairs, detail::ShuffleRecipe recipe = {}, detail::RowPartitioner<K, V> partitioner = {},
                   ValueOrder value_order = {})
      : pairs_(std::move(pairs)),
        recipe_(std::move(recipe)),
        partitioner_(std::move(partitioner)),
        value_order_(std::move(value_order)) {}

  // Partitioning.

  /// Fixes the number of partitions, whatever --reducers says.
  Grouped partitions(std::size_t count) && {
    recipe_.shuffle.partitions = detail::checked_partition_count(count);
    return std::move(*this);
  }

  /// `partitioner(key, value, count)` or `partitioner(key, count)` returns a partition from 0 to count - 1.
  template <class F>
  Grouped partition_by(F partitioner) && {
    recipe_.choose(detail::ShuffleRecipe::ByRow{});
    partitioner_ = detail::row_partitioner<K, V>(std::move(partitioner));
    return std::move(*this);
  }

  /// Hashes only the key's first fields.
  template <std::size_t Count>
  Grouped partition_by(FirstFields<Count> /*fields*/) && {
    recipe_.choose(detail::ShuffleRecipe::ByFields{Count, detail::prefix_of_first<K, Count>()});

    return std::move(*this);
  }

  /// Partitions that follow each other in key order, and are as equal as whole groups allow.
  Grouped total_order() && {
    recipe_.choose(detail::ShuffleRecipe::ByRank{});
    return std::move(*this);
  }

  /// The same, cut at the given keys.
  Grouped total_order(const SplitPoints<K>& points) && {
    detail::ShuffleRecipe::ByPoints encoded;
    for (const K& key : points.keys()) {
      encoded.alone.push_back(detail::encode_to_string<detail::Role::key>(key));
      encoded.leading.push_back(detail::encode_to_string<detail::Role::key>(std::pair{key, detail::Nothing{}}));
    }
    recipe_.choose(std::move(encoded));
    return std::move(*this);
  }

  // Order.

  /// Sorts keys by `less(a, b)`, a strict weak order. Keys that tie are one group, unless `group_by` says otherwise.
  template <class F>
  Grouped order_by(F less) && {
    return std::move(*this).order_by_bytes(detail::on_decoded<K>(std::move(less)));
  }

  /// The same on encoded keys, as two string_views. A key that is text, or whose Codec makes text, is that text.
  Grouped order_by_bytes(detail::KeyTest less) && {
    require_unsorted_values();
    recipe_.shuffle.order.less = std::move(less);
    return std::move(*this);
  }

  /// A secondary sort: each key's values arrive in ascending order.
  auto sort_values() && { return std::move(*this).sort_values_by(std::identity{}); }

  /// The same, by `order_of(value)`. Ties keep upstream order.
  template <class F>
  Grouped<Pairs, F> sort_values_by(F order_of) && {
    require_unsorted_values();
    detail::require_encodable<std::remove_cvref_t<detail::Projected<F, V>>>();
    return Grouped<Pairs, F>(std::move(pairs_), std::move(recipe_), std::move(partitioner_), std::move(order_of));
  }

  // Grouping. The reducer gets a group's first key, and each value's own from `values.key()`.

  /// Neighbouring keys with the same first fields are one group.
  template <std::size_t Count>
  Grouped group_by(FirstFields<Count> /*fields*/) && {
    require_unsorted_values();
    recipe_.group_by_fields(Count, detail::prefix_of_first<K, Count>());
    return std::move(*this);
  }

  /// Neighbouring keys for which `same(a, b)` holds are one group.
  template <class F>
  Grouped group_by(F same) && {
    return std::move(*this).group_by_bytes(detail::on_decoded<K>(std::move(same)));
  }

  /// The same on encoded keys.
  Grouped group_by_bytes(detail::KeyTest same) && {
    require_unsorted_values();
    recipe_.group_by_test(std::move(same));
    return std::move(*this);
  }

  /// Shrinks map output before it is shuffled. `combiner(key, values)` returns the value to keep in their place;
  /// `combiner(key, values, emit)` emits any number. It sees any stretch of the values that one exact key has in one
  /// partition, or may not run at all.
  template <class F>
  Grouped combine(F combiner) && {
    require_unsorted_values();
    recipe_.shuffle.make_combiner = [combiner](detail::Scope& scope, detail::ByteSink& out) {
      return std::unique_ptr<detail::SortedReader>(new detail::Combiner<K, V, F>(scope, out, combiner));
    };
    return std::move(*this);
  }

  /// The same with a function as for `flat_map`, such as an mr::Pipe. A new copy of it gets each sorted stretch of a
  /// partition's pairs, and emits pairs in any order.
  template <class F>
  Grouped combine_with(F function) && {
    require_unsorted_values();
    recipe_.shuffle.combiner_reorders = true;
    recipe_.shuffle.make_combiner = [function](detail::Scope& scope, detail::ByteSink& out) {
      return std::unique_ptr<detail::SortedReader>(new detail::StepCombiner<K, V, F>(scope, out, function));
    };
    return std::move(*this);
  }

  // Reducers.

  /// `reduce(f)` pairs each key with `f(key, values)`. `reduce<Out>(f)` calls `f(key, values, emit)`.
  /// `values` is an `mr::Group<K, V>&`.
  template <class Out = void, class F>
  [[nodiscard]] auto reduce(F reducer) && {
    const detail::Shuffle shuffle = finished_shuffle();
    const auto layout = [this] {
      if constexpr (kSortsValues) {
        return detail::KeyThenOrder<K, V, ValueOrder>{value_order_};
      } else {
        return detail::KeyAndValue<K, V>{};
      }
    }();
    using Sink =
        detail::ShuffleSink<std::pair<K, V>, std::remove_const_t<decltype(layout)>, detail::RowPartitioner<K, V>>;
    const bool is_stored = pairs_.placement_.is_stored && shuffle.in_place && !shuffle.make_combiner;
    const detail::ShuffleId id =
        is_stored ? *pairs_.placement_.like
                  : pairs_.template shuffle_into<Sink>("group_by_key", shuffle, layout, partitioner_);
    return read<V, Out>("reduce", id, {shuffle.order, layout.kKeyHolds}, std::move(reducer));
  }

  /// The pairs as they reach the reducer; and just their values.
  [[nodiscard]] Dataset<std::pair<K, V>> pairs() && {
    return std::move(*this).template reduce<std::pair<K, V>>([](const K& /*key*/, Group<K, V>& group, auto& emit) {
      for (const V& value : group) emit(group.key(), value);
    });
  }
  [[nodiscard]] Dataset<V> values() && {
    return std::move(*this).template reduce<V>([](const K& /*key*/, Group<K, V>& group, auto& emit) {
      for (const V& value : group) emit(value);
    });
  }

  /// Pairs each key with its values folded by `function(a, b)`, which is associative and returns a value or changes
  /// `a`. With `std::plus` it is `sum`.
  template <class F>
  [[nodiscard]] auto fold(F function) && {
    return fold_with("reduce_by_key", detail::fold_by<V>(function));
  }

  /// Pairs each key with `finish(accumulator)`. Accumulators start as copies of `init`, take values by
  /// `add(accumulator, value)`, and are joined by `merge(earlier, later)`; both return the new accumulator or change
  /// their first parameter. Merging with `init` must change nothing.
  template <class Accumulator, class Add, class Merge, class Finish = std::identity>
  [[nodiscard]] auto aggregate(Accumulator init, Add add, Merge merge, Finish finish = {}) && {
    detail::require_encodable<Accumulator>();
    static_assert(detail::Projection<Finish, Accumulator>,
                  "aggregate()'s finish takes the accumulator and returns the result.");
    if constexpr (detail::Spreads<Add, V, Accumulator&> || detail::Spreads<Add, V, Accumulator>) {
      return std::move(*this).aggregate(std::move(init), detail::AddFields<Add>{std::move(add)}, std::move(merge),
                                        std::move(finish));
    } else if constexpr (std::is_floating_point_v<Accumulator> && detail::Number<V> &&
                         detail::kIsPlus<Add, Accumulator> && detail::kIsPlus<Merge, Accumulator>) {
      return fold_with("aggregate", detail::FinishedSumFold<Accumulator, Finish>{{}, std::move(finish)});
    } else {
      const auto start = [init](Add& add_first, const V& first) {
        Accumulator accumulator = init;
        detail::accumulate(add_first, accumulator, first);
        return accumulator;
      };
      return fold_with("aggregate", detail::UserFold<V, Accumulator, decltype(start), Add, Merge, Finish>(
                                        start, std::move(add), std::move(merge), std::move(finish)));
    }
  }

  /// Each pairs a key with that of its values. Values compare as keys do; a count is a std::int64_t, a mean a double.
  /// Numbers are summed exactly: a floating-point total is rounded once, an integer one that does not fit in V fails
  /// the job, and that of bools is a std::int64_t. All but `count` leave out unset optionals, and are unset if all are.
  [[nodiscard]] auto sum() && { return std::move(*this).fold(std::plus{}); }
  [[nodiscard]] auto min() && { return fold_with("min", detail::ExtremeFold<V, false>{}); }
  [[nodiscard]] auto max() && { return fold_with("max", detail::ExtremeFold<V, true>{}); }
  [[nodiscard]] auto count() && { return fold_with("count", detail::CountFold<V>{}); }
  [[nodiscard]] auto mean() && { return fold_with("mean", detail::mean_fold<V>()); }

  /// For each key, the pairs with the `count` largest `score_of(value)`, largest first. Ties keep upstream order.
  template <class F = std::identity>
  [[nodiscard]] auto top(std::size_t count, F score_of = {}) && {
    return fold_with("top", detail::TopFold<V, F>(count, std::move(score_of)))
        .template flat_map<std::pair<K, V>>([](const K& key, const std::vector<V>& best, auto& emit) {
          for (const V& value : best) emit(key, value);
        });
  }

 private:
  static constexpr bool kSortsValues = !std::same_as<ValueOrder, detail::Nothing>;

  static void require_unsorted_values() {
    static_assert(!kSortsValues,
                  "After sort_values() or secondary_sort(), only the partitioning can be set, and only reduce(), "
                  "pairs() or values() follows.");
  }

  detail::Shuffle finished_shuffle() {
    if constexpr (kSortsValues) recipe_.sort_values_after(&detail::size_of_fields<K>);
    detail::Shuffle shuffle = recipe_.finish();
    shuffle.describe_key = &detail::describe_stored_key<K, !kSortsValues>;
    if (recipe_.is_default()) pairs_.placement_.keep_in_place(*pairs_.plan_, shuffle);
    return shuffle;
  }

  template <class Fold>
  auto fold_with(std::string_view name, const Fold& fold) {
    using Partial = typename Fold::Partial;
    require_unsorted_values();
    recipe_.fold_in_table();
    const detail::Shuffle shuffle = finished_shuffle();
    const detail::ShuffleId id =
        pairs_.template shuffle_into<detail::AggregateSink<K, V, Fold>>(name, shuffle, fold, partitioner_);
    return read<Partial, void>(
        name, id, {shuffle.order},
        [fold = fold](const K& /*key*/, Group<K, Partial>& partials) mutable { return fold.total(partials); });
  }

  template <class Stored, class Out, class F>
  auto read(std::string_view name, detail::ShuffleId shuffle, const detail::Grouping& grouping, F reducer) {
    if constexpr (std::is_void_v<Out>) {
      using Result = detail::CallResult<F, const K&, Group<K, Stored>&>;
      static_assert(detail::Returned<Result>,
                    "reduce() takes a function of (key, auto& values) that returns the key's result. For a function "
                    "of (key, auto& values, auto& emit), name the new row type: reduce<Out>(...).");
      auto results =
          read<Stored, std::pair<K, Result>>(name, shuffle, grouping, detail::EmitResult<F>{std::move(reducer)});
      if (recipe_.is_default()) results.placement_.like = shuffle;
      return results;
    } else {
      return detail::read_shuffles<Out, detail::Reducer<K, Stored, Out, F>>(*pairs_.plan_, name, {shuffle}, grouping,
                                                                            std::move(reducer));
    }
  }

  Pairs pairs_;
  detail::ShuffleRecipe recipe_;
  detail::RowPartitioner<K, V> partitioner_;
  ValueOrder value_order_;
};

}  // namespace mr
