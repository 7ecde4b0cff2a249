/// The folds behind sum, count and mean. Their results do not depend on how the values were grouped on the way.
#pragma once

#include <mr/detail/exact_sum.hpp>
#include <mr/detail/folds.hpp>

namespace mr::detail {

/// Throws an Error that says so.
[[noreturn]] void fail_sum_overflow(WideSum sum, std::size_t bits, bool is_signed);

/// How numbers of type V are summed: in a `Partial` while that has room, and those in a `Total`.
template <Number V>
struct Summation {
  using Partial = std::conditional_t<Integer<V> && std::is_unsigned_v<V>, std::uint64_t, std::int64_t>;
  /// Bools and chars are counted and summed as the numbers that they stand for.
  using Sum = std::conditional_t<Integer<V>, V, std::int64_t>;

  static Partial start(V value) { return value; }  // NOLINT(bugprone-signed-char-misuse)
  [[nodiscard]] static bool add(Partial& partial, V value) {
    Partial sum = 0;
    if (__builtin_add_overflow(partial, start(value), &sum)) [[unlikely]]
      return false;
    partial = sum;
    return true;
  }

  struct Total {
    void add(Partial partial) { all += partial; }
    [[nodiscard]] double mean(std::uint64_t count) const {
      return static_cast<double>(all) / static_cast<double>(count);
    }
    [[nodiscard]] Sum sum() const {
      if (all != static_cast<Sum>(all)) fail_sum_overflow(all, 8 * sizeof(Sum), std::is_signed_v<Sum>);
      return static_cast<Sum>(all);
    }

    WideSum all = 0;
  };
};

template <Number V>
requires std::is_floating_point_v<V>
struct Summation<V> {
  using Partial = ExactSum;

  static Partial start(V value) { return ExactSum::of(value); }
  [[nodiscard, gnu::always_inline]] static bool add(Partial& partial, V value) { return partial.add(value); }

  struct Total : ExactTotal {
    [[nodiscard]] double mean(std::uint64_t count) const { return rounded(count); }
    [[nodiscard]] V sum() const { return static_cast<V>(rounded()); }
  };
};

template <Number V>
struct SumFold {
  using Partial = typename Summation<V>::Partial;

  static Partial start(V value) { return Summation<V>::start(value); }
  [[gnu::always_inline]] static Added add(Partial& partial, V value) {
    return Summation<V>::add(partial, value) ? Added::changed : Added::no_room;
  }

  template <class Partials>
  static auto total(Partials& partials) {
    typename Summation<V>::Total all;
    for (const Partial& partial : partials) all.add(partial);
    return all.sum();
  }
};

template <Number V, class Finish>
struct FinishedSumFold : SumFold<V> {
  using Partial = typename SumFold<V>::Partial;

  static Partial start(auto value) { return SumFold<V>::start(static_cast<V>(value)); }
  static Added add(Partial& partial, auto value) { return SumFold<V>::add(partial, static_cast<V>(value)); }
  auto total(auto& partials) { return project(finish, SumFold<V>::total(partials)); }

  Finish finish;
};

template <class V>
struct CountFold : SumFold<std::int64_t> {
  static Partial start(const V& /*value*/) { return 1; }
  static Added add(Partial& partial, const V& /*value*/) { return SumFold::add(partial, 1); }
};

template <class V>
struct MeanFold {
  static_assert(Number<V>, "mean() needs values that are numbers, or optionals of them.");
  struct Partial {
    typename Summation<V>::Partial sum;
    std::uint64_t count;
  };

  static Partial start(V value) { return {Summation<V>::start(value), 1}; }
  [[gnu::always_inline]] static Added add(Partial& partial, V value) {
    if (!Summation<V>::add(partial.sum, value)) return Added::no_room;
    ++partial.count;
    return Added::changed;
  }

  template <class Partials>
  static double total(Partials& partials) {
    typename Summation<V>::Total all;
    std::uint64_t count = 0;
    for (const Partial& partial : partials) {
      all.add(partial.sum);
      count += partial.count;
    }
    return all.mean(count);
  }
};

/// Folds the optional values that are set, as SQL does. The result is unset if none is.
template <class Fold>
struct NullSkippingFold {
  using Partial = std::optional<typename Fold::Partial>;

  Partial start(const auto& value) { return value ? Partial(std::in_place, fold.start(*value)) : std::nullopt; }
  [[gnu::always_inline]] Added add(Partial& partial, const auto& value) {
    if (!value) return Added::no_change;
    if (partial) return fold.add(*partial, *value);
    partial = start(value);
    return Added::changed;
  }

  template <class Partials>
  auto total(Partials& partials) {
    SetOnes<decltype(partials.begin())> set{partials.begin(), partials.end()};
    std::optional<decltype(fold.total(set))> result;
    if (set.begin() != set.end()) result.emplace(fold.total(set));
    return result;
  }

  Fold fold;

 private:
  /// A range over what is left of the partials that are set, and its own iterator.
  template <class Iterator>
  struct SetOnes {
    SetOnes& begin() {
      while (at != stop && !*at) ++at;
      return *this;
    }
    [[nodiscard]] Iterator end() const { return stop; }
    bool operator!=(const Iterator& other) const { return at != other; }
    auto& operator*() const { return **at; }
    void operator++() {
      ++at;
      begin();
    }

    Iterator at;
    Iterator stop;
  };
};

template <class V>
auto mean_fold() {
  if constexpr (Optional<V>) {
    return NullSkippingFold<decltype(mean_fold<typename V::value_type>())>{};
  } else {
    return MeanFold<V>{};
  }
}

/// True for a std::plus that adds values of type V as they are, or in a type that holds them all.
template <class F, class V>
inline constexpr bool kIsPlus = std::same_as<F, std::plus<>> || std::same_as<F, std::plus<V>>;
template <Number Operand, Number V>
inline constexpr bool kIsPlus<std::plus<Operand>, V> = std::same_as<std::common_type_t<Operand, V>, Operand>;

/// The fold of values by `function(a, b)`.
template <class V, class F>
auto fold_by(const F& function) {
  if constexpr (kIsPlus<F, V> && Number<V>) {
    return SumFold<V>{};
  } else if constexpr (kIsPlus<F, V> && Optional<V>) {
    const auto fold = fold_by<typename V::value_type>(std::plus{});
    return NullSkippingFold<std::remove_const_t<decltype(fold)>>{fold};
  } else {
    const auto start = [](F& /*add*/, const V& first) { return first; };
    return UserFold<V, V, decltype(start), F, F, std::identity>(start, function, function, {});
  }
}

}  // namespace mr::detail
