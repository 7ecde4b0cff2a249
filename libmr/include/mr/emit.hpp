#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

namespace mr {

namespace detail {
template <class Target, class T, class Self>
concept EmitTarget = !std::same_as<std::remove_const_t<Target>, Self> && std::invocable<Target&, T>;
}  // namespace detail

/// The `emit` parameter of a function that is no template. `auto& emit` does the same and can be inlined.
/// Valid during the call that received it.
template <class T>
class Emit {
 public:
  template <detail::EmitTarget<T, Emit> Target>
  Emit(Target& target) : target_(std::ref(target)) {}  // NOLINT(google-explicit-constructor)

  /// Emits `T{parts...}`.
  template <class... Parts>
  void operator()(Parts&&... parts) const {
    target_(T{std::forward<Parts>(parts)...});
  }

 private:
  std::function<void(T)> target_;
};

}  // namespace mr
