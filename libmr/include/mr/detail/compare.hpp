#pragma once

#include <mr/detail/encoding.hpp>

#include <algorithm>
#include <compare>

namespace mr::detail {

/// Compares values as their encoded keys would, so that they need no operator<.
template <class T>
std::weak_ordering compare(const T& a, const T& b) {
  if constexpr (Coded<T>) {
    return compare(Codec<T>::encode(a), Codec<T>::encode(b));
  } else if constexpr (std::is_floating_point_v<T>) {
    return to_ordered(a) <=> to_ordered(b);
  } else if constexpr (Number<T> || std::is_enum_v<T> || Text<T>) {
    return a <=> b;
  } else if constexpr (Reversed<T>) {
    return compare(b.value, a.value);
  } else if constexpr (Optional<T>) {
    return a && b ? compare(*a, *b) : a.has_value() <=> b.has_value();
  } else if constexpr (Variant<T>) {
    if (a.index() != b.index()) return a.index() <=> b.index();
    return std::visit([&]<class Held>(const Held& held) { return compare(held, std::get<Held>(b)); }, a);
  } else if constexpr (Collection<T> || kIsArray<T>) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                  compare<typename T::value_type>);
  } else {
    std::weak_ordering order = std::weak_ordering::equivalent;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      static_cast<void>((std::is_eq(order = compare(std::get<I>(tie_fields(a)), std::get<I>(tie_fields(b)))) && ...));
    }
    (FieldIndexes<T>{});
    return order;
  }
}

}  // namespace mr::detail
