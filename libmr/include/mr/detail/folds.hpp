/// A fold turns a key's values into partial results in the mappers, and those into one result in the reducer:
///
///     Partial start(const V&);
///     Added add(Partial&, const V&);
///     auto total(partials);  // Of all of a group's partials, in their order. Valid until the next call.
///     void cut(const Partial&, write);  // Optional: writes a large one as several.
#pragma once

#include <mr/detail/compare.hpp>
#include <mr/detail/ownership.hpp>
#include <mr/detail/projection.hpp>

#include <functional>

namespace mr::detail {

enum class Added {
  changed,
  no_change,
  no_room,  ///< The partial is as it was, and the value has to start another.
};

/// Merges a group's partials, keeping what the result points to while the stream moves on. Copies start empty.
template <class Partial>
class RunningTotal {
 public:
  RunningTotal() = default;
  RunningTotal(const RunningTotal& /*other*/) {}
  RunningTotal& operator=(const RunningTotal&) = delete;
  ~RunningTotal() = default;

  template <class Partials, class Merge>
  Partial& of(Partials& partials, Merge merge) {
    auto next = partials.begin();
    Kept<Partial>& total = total_.emplace(std::move(*next));
    for (++next; next != partials.end(); ++next) {
      merge(total.value, *next);
      total.keep();
    }
    return total.value;
  }

 private:
  std::optional<Kept<Partial>> total_;
};

/// Keeps the first of the largest values, or of the smallest. That is null only if all are.
template <class V, bool Largest>
class ExtremeFold {
 public:
  using Partial = V;

  static V start(const V& value) { return value; }
  static Added add(V& best, const V& value) {
    if (is_null(value)) return Added::no_change;
    if (!is_null(best) && !std::is_lt(Largest ? compare(best, value) : compare(value, best))) return Added::no_change;
    best = value;
    return Added::changed;
  }

  template <class Partials>
  V total(Partials& partials) {
    return std::move(total_.of(partials, add));
  }

 private:
  template <class T>
  static bool is_null(const T& value) {
    if constexpr (Optional<T>) {
      return !value || is_null(*value);
    } else {
      return false;
    }
  }

  RunningTotal<V> total_;
};

/// Keeps the values with the highest scores. Once a partial has `count` of them, those are in order, and what beats the
/// last is appended until there are twice as many.
template <class V, class ScoreOf>
class TopFold {
  /// A value with views is held encoded, so that a change copies only its own text.
  using Held = std::conditional_t<kTraits<V>.borrows, std::string, V>;

 public:
  using Partial = std::vector<Held>;

  TopFold(std::size_t count, ScoreOf score_of) : count_(count), score_of_(std::move(score_of)) {}

  Partial start(const V& value) {
    constexpr std::size_t kFewBytes = 64;
    Partial best;
    best.reserve(std::min(2 * count_, kFewBytes / sizeof(Held)));
    add(best, value);
    return best;
  }

  Added add(Partial& best, const V& value) {
    if (best.size() >= count_ && (best.empty() || !beats(value, view(best[count_ - 1])))) return Added::no_change;
    best.push_back(hold(value));
    if (best.size() == count_ || best.size() / 2 == count_) trim(best);
    return Added::changed;
  }

  /// So that no record is much larger than a value.
  static void cut(const Partial& best, const auto& write) {
    constexpr std::size_t kRecordBytes = 8 << 10;
    if (encoded_bound<Role::value>(best) <= kRecordBytes) return write(best);
    for (auto first = best.begin(), end = first; first != best.end(); first = end) {
      std::size_t bytes = encoded_bound<Role::value>(*end++);
      while (end != best.end() && (bytes += encoded_bound<Role::value>(*end)) < kRecordBytes) ++end;
      write(Partial(first, end));
    }
  }

  template <class Partials>
  std::vector<V> total(Partials& partials) {
    best_.clear();
    for (const Partial& partial : partials) {
      for (const Held& held : partial) add(best_, view(held));
    }
    trim(best_);
    std::vector<V> values;
    values.reserve(best_.size());
    for (const Held& held : best_) values.push_back(view(held));
    return values;
  }

 private:
  static decltype(auto) hold(const V& value) {
    if constexpr (kTraits<V>.borrows) {
      return encode_to_string<Role::value>(value);
    } else {
      return value;
    }
  }

  static decltype(auto) view(const Held& held) {
    if constexpr (kTraits<V>.borrows) {
      DecodedText unused;  // Only keys need it.
      return decode<Role::value, V>(held, unused);
    } else {
      return held;
    }
  }

  bool beats(const V& a, const V& b) { return std::is_gt(compare(project(score_of_, a), project(score_of_, b))); }

  void trim(Partial& best) {
    const auto is_better = [this](const Held& a, const Held& b) { return beats(view(a), view(b)); };
    // std::stable_sort allocates, which costs more than sorting a few does.
    constexpr std::size_t kFew = 32;
    if (best.size() > kFew) {
      std::stable_sort(best.begin(), best.end(), is_better);
    } else {
      for (auto next = best.begin(); next != best.end(); ++next)
        std::rotate(std::upper_bound(best.begin(), next, *next, is_better), next, next + 1);
    }
    best.resize(std::min(best.size(), count_));
  }

  std::size_t count_;
  ScoreOf score_of_;
  Partial best_;  ///< What the last total's views point into.
};

/// Applies a function that either returns the new accumulator or changes it in place.
template <class F, class Accumulator, class V>
[[gnu::always_inline]] inline void accumulate(F& function, Accumulator& accumulator, const V& value) {
  static_assert(std::invocable<F&, Accumulator&, const V&> || std::invocable<F&, Accumulator, const V&>,
                "This function takes (accumulator, value), or two accumulators if it merges; both are values in "
                "reduce_by_key(). It gets no context.");
  static_assert(!kTraits<Accumulator>.collects_views,
                "An accumulator's string_views are copied after every change. Collect std::string instead.");
  if constexpr (std::invocable<F&, Accumulator, const V&>) {
    using Result = std::remove_cvref_t<std::invoke_result_t<F&, Accumulator, const V&>>;
    static_assert(
        !kTraits<Accumulator>.borrows || std::is_void_v<Result> || std::same_as<Result, Accumulator>,
        "A string_view would be left pointing into this function's result. Map the values to std::string first.");
    static_assert(std::is_invocable_r_v<Accumulator, F&, Accumulator, const V&>,
                  "Return the new accumulator, or take it as `Accumulator&` and change it.");
    accumulator = Accumulator(function(std::move(accumulator), value));
  } else if constexpr (std::is_void_v<std::invoke_result_t<F&, Accumulator&, const V&>>) {
    function(accumulator, value);
  } else {
    static_assert(std::same_as<std::remove_cvref_t<std::invoke_result_t<F&, Accumulator&, const V&>>, Accumulator>,
                  "Return the new accumulator, or nothing.");
    accumulator = Accumulator(function(accumulator, value));
  }
}

/// The fold of user functions. `Start` makes the first accumulator from the first value.
template <class V, class Accumulator, class Start, class Add, class Merge, class Finish>
class UserFold {
 public:
  using Partial = Accumulator;

  UserFold(Start start, Add add, Merge merge, Finish finish)
      : start_(std::move(start)), add_(std::move(add)), merge_(std::move(merge)), finish_(std::move(finish)) {}

  Partial start(const V& value) { return start_(add_, value); }
  [[gnu::always_inline]] Added add(Partial& partial, const V& value) {
    accumulate(add_, partial, value);
    return Added::changed;
  }

  template <class Partials>
  auto total(Partials& partials) {
    return project(finish_, std::move(total_.of(partials, [this](Partial& total, const Partial& later) {
                     accumulate(merge_, total, later);
                   })));
  }

 private:
  Start start_;
  Add add_;
  Merge merge_;
  Finish finish_;
  RunningTotal<Partial> total_;
};

}  // namespace mr::detail
