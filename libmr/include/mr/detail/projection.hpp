/// Calls the user functions that get no context, with a pair or a tuple whole or field by field.
#pragma once

#include <mr/detail/shape.hpp>

#include <functional>

namespace mr::detail {

/// `function(leading..., fields...)`.
template <class F, class Row, std::size_t... I, class... Leading>
[[gnu::always_inline]] inline auto spread(F& function, const Row& row, std::index_sequence<I...> /*fields*/,
                                          Leading&&... leading)
    -> decltype(function(std::forward<Leading>(leading)..., std::get<I>(row)...)) {
  return function(std::forward<Leading>(leading)..., std::get<I>(row)...);
}

template <class F, class Row, class... Leading>
concept Spreads = Tuple<Row> && !std::invocable<F&, Leading..., const Row&> && requires(F & function, const Row& row) {
  spread(function, row, FieldIndexes<Row>{}, std::declval<Leading>()...);
};

/// A member pointer, or a function of the row or of its fields.
template <class F, class Row>
concept Projection = std::invocable<F&, Row> || Spreads<F, std::remove_cvref_t<Row>>;

template <class F, class Row>
[[gnu::always_inline]] inline decltype(auto) project(F& function, Row&& row) {
  static_assert(
      Projection<F, Row>,
      "This takes a member pointer, or a function of the value or of each of its fields. It gets no context.");
  if constexpr (std::invocable<F&, Row>) {
    return std::invoke(function, std::forward<Row>(row));
  } else {
    return spread(function, row, FieldIndexes<std::remove_cvref_t<Row>>{});
  }
}

template <class F, class Row>
using Projected = decltype(project(std::declval<F&>(), std::declval<const Row&>()));

/// Makes a function of (accumulator, value) of one that takes the value field by field.
template <class F>
struct AddFields {
  F function;

  template <class Accumulator, class V>
  requires Spreads<F, V, Accumulator>
  decltype(auto) operator()(Accumulator&& accumulator, const V& value) {
    return spread(function, value, FieldIndexes<V>{}, std::forward<Accumulator>(accumulator));
  }
};

}  // namespace mr::detail
