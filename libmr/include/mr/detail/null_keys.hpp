/// As in SQL, a key with a null in any of its fields matches nothing.
#pragma once

#include <mr/detail/encoding.hpp>

namespace mr::detail {

template <class T>
bool holds_null(const T& value) {
  if constexpr (Coded<T>) {
    return holds_null(Codec<T>::encode(value));
  } else if constexpr (Optional<T>) {
    return !value || holds_null(*value);
  } else if constexpr (Reversed<T>) {
    return holds_null(value.value);
  } else if constexpr (Variant<T>) {
    return std::visit([](const auto& held) { return holds_null(held); }, value);
  } else if constexpr (kIsArray<T>) {
    return std::apply([](const auto&... elements) { return (holds_null(elements) || ...); }, value);
  } else if constexpr (Product<T>) {
    return std::apply([](const auto&... fields) { return (holds_null(fields) || ...); }, tie_fields(value));
  } else {
    return false;
  }
}

/// Tests an encoded key.
using NullTest = bool (*)(std::string_view);

/// Null if no K can hold one.
template <class K>
NullTest null_test() {
  if constexpr (kTraits<K>.has_optionals) {
    return [](std::string_view key) {
      DecodedText text;
      return holds_null(decode<Role::key, K>(key, text));
    };
  } else {
    return nullptr;
  }
}

}  // namespace mr::detail
