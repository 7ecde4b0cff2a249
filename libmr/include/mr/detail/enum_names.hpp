/// The names of an enum and its values, read from the compiler's own description of a function.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace mr::detail {

template <class E>
concept ScopedEnum = std::is_enum_v<E> && !std::is_convertible_v<E, int>;

/// The identifier before the closing bracket of "... [with E = ns::Color]"; empty for a value such as "(Color)7".
constexpr std::string_view last_identifier(std::string_view signature) {
  signature.remove_suffix(1);
  const std::string_view name = signature.substr(signature.find_last_of(" :)") + 1);
  return name.front() >= '0' && name.front() <= '9' ? std::string_view{} : name;
}

template <class E>
constexpr auto type_signature() {
  return std::string_view(__PRETTY_FUNCTION__);
}

template <auto Value>
constexpr auto value_signature() {
  return std::string_view(__PRETTY_FUNCTION__);
}

template <ScopedEnum E>
inline constexpr std::string_view kEnumName = last_identifier(type_signature<E>());

inline constexpr std::size_t kNamedEnumValues = 128;

template <ScopedEnum E>
inline constexpr auto kEnumValueNames = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array{last_identifier(value_signature<static_cast<E>(I)>())...};
}
(std::make_index_sequence<kNamedEnumValues>{});

/// Calls `use(group, name)`. A value without a name below kNamedEnumValues goes by its number.
template <ScopedEnum E, class Use>
[[gnu::always_inline]] inline decltype(auto) with_enum_names(E value, Use use) {
  const auto index = static_cast<std::size_t>(value);
  if (index < kNamedEnumValues && !kEnumValueNames<E>[index].empty())
    return use(kEnumName<E>, kEnumValueNames<E>[index]);
  return use(kEnumName<E>, std::to_string(+static_cast<std::underlying_type_t<E>>(value)));
}

}  // namespace mr::detail
