/// What a value points to and how much memory it holds, for code that keeps values beyond a call.
#pragma once

#include <mr/detail/encoding.hpp>

#include <memory>

namespace mr::detail {

/// True if a shallow copy of `value` stays valid until the batch settles.
template <class T>
[[gnu::always_inline]] inline bool outlives_call(const T& value) {
  if constexpr (Number<T> || std::is_enum_v<T>) {
    return true;
  } else if constexpr (std::same_as<T, std::string_view>) {
    return is_input(value.data());
  } else if constexpr (Optional<T>) {
    return !value || outlives_call(*value);
  } else if constexpr (Product<T>) {
    return std::apply([](const auto&... fields) { return (outlives_call(fields) && ...); }, tie_fields(value));
  } else {
    return false;
  }
}

/// About how many bytes `value` holds outside itself, counting the text of views.
template <class T>
std::size_t heap_bytes(const T& value) {
  constexpr std::size_t kAllocation = 16;
  constexpr std::size_t kTreeNode = 32 + kAllocation;
  if constexpr (kTraits<T>.fixed) {
    return 0;
  } else if constexpr (std::same_as<T, std::string>) {
    return value.capacity() + kAllocation;
  } else if constexpr (Collection<T> || kIsArray<T>) {
    using Element = typename T::value_type;
    std::size_t bytes = 0;
    if constexpr (kIsInstance<T, std::vector>) {
      bytes = value.capacity() * sizeof(Element) + kAllocation;
    } else if constexpr (Collection<T>) {
      bytes = value.size() * (sizeof(Element) + kTreeNode);
    }
    for (const Element& element : value) bytes += heap_bytes(element);
    return bytes;
  } else if constexpr (Optional<T>) {
    return value ? heap_bytes(*value) : 0;
  } else if constexpr (Product<T>) {
    return std::apply([](const auto&... fields) { return (heap_bytes(fields) + ...); }, tie_fields(value));
  } else {
    return encoded_bound<Role::value>(value) + kPadding + kAllocation;
  }
}

/// True where a string_view that user code keeps too long can be caught: see JobEnvironment::check_views.
template <class T>
inline constexpr bool kChecksViews =
#if defined(__SANITIZE_ADDRESS__)
    kTraits<T>.encodable&& kTraits<T>.borrows&& std::is_move_assignable_v<T>;
#else
    false;
#endif

/// A value that stays valid although it may hold string_views. Call `keep` after each change.
template <class T>
class Kept {
 public:
  explicit Kept(T initial) : value(std::move(initial)) { keep(); }

  void keep() {
    if constexpr (kTraits<T>.borrows) {
      auto bytes = std::make_unique<std::string>(encode_to_string<Role::value>(value));
      DecodedText unused;  // Only keys need it.
      value = decode<Role::value, T>(*bytes, unused);
      bytes_ = std::move(bytes);
    }
  }

  T value;

 private:
  [[no_unique_address]] std::conditional_t<kTraits<T>.borrows, std::unique_ptr<std::string>, Nothing> bytes_;
};

}  // namespace mr::detail
