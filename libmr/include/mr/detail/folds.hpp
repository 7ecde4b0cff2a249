/// A fold turns a key's values into partial results in the mappers, and those into one result in the reducer:
///
///     Partial start(const V&);
///     bool add(Partial&, const V&);  // False: the partial is unchanged and full, so start another.
///     auto total(partials);          // Of all of a key's partials, in upstream order.
#pragma once

#include <mr/detail/ownership.hpp>

#include <functional>

namespace mr::detail {

__extension__ using WideSum = __int128;

/// Throws an Error that says so.
[[noreturn]] void fail_sum_overflow(WideSum sum, std::size_t bits, bool is_signed);

/// Sums integers exactly, so that only the total can overflow, however the values were grouped on the way.
template <Integer V>
struct SumFold {
  using Partial = std::conditional_t<std::is_signed_v<V>, std::int64_t, std::uint64_t>;

  static Partial start(V value) { return value; }
  static bool add(Partial& partial, V value) {
    Partial sum = 0;
    if (__builtin_add_overflow(partial, value, &sum)) [[unlikely]]
      return false;
    partial = sum;
    return true;
  }

  template <class Partials>
  static V total(Partials& partials) {
    WideSum sum = 0;
    for (const Partial partial : partials) sum += partial;
    if (sum != static_cast<V>(sum)) fail_sum_overflow(sum, 8 * sizeof(V), std::is_signed_v<V>);
    return static_cast<V>(sum);
  }
};

/// Applies a function that either returns the new accumulator or changes it in place.
template <class F, class Accumulator, class V>
[[gnu::always_inline]] inline void accumulate(F& function, Accumulator& accumulator, const V& value) {
  static_assert(std::invocable<F&, Accumulator&, const V&> || std::invocable<F&, Accumulator, const V&>,
                "This function takes (accumulator, value), or two accumulators if it merges; both are values in "
                "reduce_by_key(). It gets no context.");
  if constexpr (std::invocable<F&, Accumulator, const V&>) {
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
  UserFold(const UserFold& other) : UserFold(other.start_, other.add_, other.merge_, other.finish_) {}
  UserFold& operator=(const UserFold&) = delete;

  Partial start(const V& value) { return start_(add_, value); }
  [[gnu::always_inline]] bool add(Partial& partial, const V& value) {
    accumulate(add_, partial, value);
    return true;
  }

  /// Views in the result are valid until the next call.
  template <class Partials>
  auto total(Partials& partials) {
    auto next = partials.begin();
    Kept<Partial>& total = total_.emplace(std::move(*next));
    for (++next; next != partials.end(); ++next) {
      accumulate(merge_, total.value, *next);
      total.keep();
    }
    return std::invoke(finish_, std::move(total.value));
  }

 private:
  Start start_;
  Add add_;
  Merge merge_;
  Finish finish_;
  std::optional<Kept<Partial>> total_;
};

}  // namespace mr::detail
