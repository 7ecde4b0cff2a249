/// Calls user functions in whichever of the allowed shapes they have.
#pragma once

#include <mr/context.hpp>
#include <mr/detail/shape.hpp>
#include <mr/emit.hpp>

#include <exception>

namespace mr::detail {

/// The result of a call that fits no shape.
struct WrongShape {};

/// The braces keep an `auto&` parameter, which is meant for something else, from being deduced as the context.
template <class F, class... Args>
concept TakesContext = requires(F& function, Context& context) {
  function(std::declval<Args>()..., {context});
};

template <class F, class... Args>
concept TakesArguments = std::invocable<F&, Args...> || TakesContext<F, Args...>;

/// `function(arguments...)`, with the context added if it takes one.
template <class F, class... Args>
[[gnu::always_inline]] inline decltype(auto) call(F& function, Context& context, Args&&... arguments) {
  if constexpr (std::is_member_pointer_v<F> && std::invocable<F&, Args...>) {
    return std::invoke(function, std::forward<Args>(arguments)...);
  } else if constexpr (std::invocable<F&, Args...>) {
    return function(std::forward<Args>(arguments)...);
  } else if constexpr (TakesContext<F, Args...>) {
    return function(std::forward<Args>(arguments)..., context);
  } else {
    return WrongShape{};
  }
}

template <class F, class Row, class... Extra, std::size_t... I>
constexpr bool takes_fields(std::index_sequence<I...> /*fields*/) {
  return TakesArguments<F, decltype(std::get<I>(std::declval<Row>()))..., Extra...>;
}

template <class F, class Row, class... Extra>
concept TakesFields = Tuple<std::remove_cvref_t<Row>> && !std::invocable<F&, Row, Extra...> &&
                      takes_fields<F, Row, Extra...>(FieldIndexes<std::remove_cvref_t<Row>>{});

template <class F, class Row, std::size_t... I, class... Extra>
[[gnu::always_inline]] inline decltype(auto) call_on_fields(F& function, Context& context, Row&& row,
                                                            std::index_sequence<I...> /*fields*/, Extra&... extra) {
  return call(function, context, std::get<I>(std::forward<Row>(row))..., extra...);
}

/// Like `call`, but a pair or a tuple may also be taken as one parameter for each field.
template <class F, class Row, class... Extra>
[[gnu::always_inline]] inline decltype(auto) call_on_row(F& function, Context& context, Row&& row, Extra&... extra) {
  if constexpr (TakesFields<F, Row, Extra&...>) {
    return call_on_fields(function, context, std::forward<Row>(row), FieldIndexes<std::remove_cvref_t<Row>>{},
                          extra...);
  } else {
    return call(function, context, std::forward<Row>(row), extra...);
  }
}

template <class F, class... Args>
using CallResult =
    std::remove_cvref_t<decltype(call(std::declval<F&>(), std::declval<Context&>(), std::declval<Args>()...))>;
template <class F, class Row, class... Extra>
using RowResult = std::remove_cvref_t<decltype(call_on_row(std::declval<F&>(), std::declval<Context&>(),
                                                           std::declval<const Row&>(), std::declval<Extra&>()...))>;

template <class T>
concept Returned = !std::is_void_v<T> && !std::same_as<T, WrongShape>;

/// The `emit` that user code gets: it builds a T from its arguments and hands it to `Next`.
template <class T, class Next>
class Emitter {
 public:
  explicit Emitter(Next& next) : next_(next) {}

  [[gnu::always_inline]] void operator()(const T& row) const { pass(row); }
  [[gnu::always_inline]] void operator()(T&& row) const { pass(std::move(row)); }

  /// Converted temporaries, such as a std::string behind a string_view, outlive the call.
  template <class... Parts>
  requires(sizeof...(Parts) > 1 || (!std::convertible_to<Parts, T> && ...)) [[gnu::always_inline]] void operator()(
      Parts&&... parts) const {
    pass(T{std::forward<Parts>(parts)...});
  }

  /// Call when the user's function has returned. It may have caught what later steps threw, such as a failed
  /// write, and that must still fail the job.
  [[gnu::always_inline]] void check() const {
    if (failure_) [[unlikely]]
      std::rethrow_exception(failure_);
  }

 private:
  template <class Row>
  [[gnu::always_inline]] void pass(Row&& row) const {
    check();
    try {
      next_(std::forward<Row>(row));
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  Next& next_;
  mutable std::exception_ptr failure_;
};

template <class F>
void run_setup(F& function, Context& context) {
  if constexpr (requires { function.setup(context); }) {
    function.setup(context);
  } else if constexpr (requires { function.setup(); }) {
    function.setup();
  } else {
    static_assert(
        !requires { &F::setup; }, "setup takes no parameter, or one mr::Context&.");
  }
}

/// `emit` is given where the function may emit.
template <class F, class... E>
void run_cleanup(F& function, Context& context, E&... emit) {
  if constexpr (requires { function.cleanup(emit..., context); }) {
    function.cleanup(emit..., context);
  } else if constexpr (requires { function.cleanup(emit...); }) {
    function.cleanup(emit...);
  } else if constexpr (sizeof...(E) != 0) {
    run_cleanup(function, context);
  } else {
    static_assert(
        !requires { &F::cleanup; },
        "cleanup takes an optional mr::Context&, and before it `emit` if the function itself takes that.");
  }
}

}  // namespace mr::detail
