/// Classifies the types that can be records, so that encoding and printing agree on their structure.
#pragma once

#include <boost/pfr/core.hpp>
#include <mr/codec.hpp>
#include <mr/time.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace mr::detail {

template <class T, template <class...> class Template>
inline constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsInstance<Template<Args...>, Template> = true;

template <class T>
inline constexpr bool kIsArray = false;
template <class T, std::size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

template <class...>
inline constexpr bool kNever = false;

template <class T>
concept Coded = requires(const T& value) {
  Codec<T>::decode(Codec<T>::encode(value));
};
template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;
template <class T>
concept Integer = Number<T> && std::is_integral_v<T> && !std::same_as<T, bool> && !std::same_as<T, char>;
template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <class T>
concept Pair = kIsInstance<T, std::pair>;
template <class T>
concept Optional = kIsInstance<T, std::optional>;
template <class T>
concept Variant = kIsInstance<T, std::variant>;
template <class T>
concept Reversed = kIsInstance<T, Descending>;
template <class T>
concept Map = kIsInstance<T, std::map>;
template <class T>
concept Collection = kIsInstance<T, std::vector> || kIsInstance<T, std::set> || Map<T>;
template <class T>
concept Tuple = Pair<T> || kIsInstance<T, std::tuple>;
/// A fixed list of fields: a pair, a tuple or a plain struct.
template <class T>
concept Product = Tuple<T> ||(std::is_class_v<T>&& std::is_aggregate_v<T> && !kIsArray<T> && !Reversed<T> && !Coded<T>);

/// The value of a record that is all key.
struct Nothing {};

template <Coded T>
using Representation = std::remove_cvref_t<decltype(Codec<T>::encode(std::declval<const T&>()))>;

template <class T>
concept Printed = requires(const T& value) {
  Codec<T>::print(value);
};

/// What files for people hold in place of a type with a Codec.
template <Coded T>
decltype(auto) printed_form(const T& value) {
  static_assert(Printed<T>,
                "To write this type as text, give its mr::Codec a static print(value) that returns what to show.");
  if constexpr (Printed<T>) {
    return Codec<T>::print(value);
  } else {
    return Nothing{};
  }
}

template <class T>
struct TextFormOf {
  using Type = std::string_view;
};
template <Printed T>
struct TextFormOf<T> {
  using Shown = std::remove_cvref_t<decltype(Codec<T>::print(std::declval<const T&>()))>;
  using Type = std::conditional_t<Text<Shown>, std::string_view, Shown>;
};

/// What a Codec's `parse` takes.
template <Coded T>
using TextForm = typename TextFormOf<T>::Type;

/// T, or what it holds if it is an optional.
template <class T>
using ValueOf = typename std::conditional_t<Optional<T>, T, std::optional<T>>::value_type;

template <Product T>
constexpr auto tie_fields(const T& value) {
  if constexpr (Tuple<T>) {
    return std::apply([](const auto&... fields) { return std::tie(fields...); }, value);
  } else if constexpr (std::is_empty_v<T>) {
    return std::tuple<>{};
  } else {
    return boost::pfr::structure_tie(value);
  }
}

template <std::size_t I, Product T>
auto& field_of(T& value) {
  if constexpr (Tuple<T>) {
    return std::get<I>(value);
  } else {
    return boost::pfr::get<I>(value);
  }
}

template <Product T>
inline constexpr std::size_t kFieldCount = std::tuple_size_v<decltype(tie_fields(std::declval<const T&>()))>;
template <Product T, std::size_t I>
using Field = std::remove_cvref_t<std::tuple_element_t<I, decltype(tie_fields(std::declval<const T&>()))>>;
template <Product T>
using FieldIndexes = std::make_index_sequence<kFieldCount<T>>;

/// What the engine has to know about a type and everything nested in it.
struct Traits {
  bool encodable = true;
  bool borrows = false;     ///< Holds a string_view, which must be copied to be kept.
  bool has_floats = false;  ///< As a key it loses the sign of zero and the bits of NaN.
  bool fixed = true;        ///< Every value encodes to `size` bytes.
  std::size_t size = 0;
  bool collects_views = false;  ///< Holds any number of string_views.
  bool has_optionals = false;

  friend constexpr Traits operator+(Traits a, Traits b) {
    return {a.encodable && b.encodable,
            a.borrows || b.borrows,
            a.has_floats || b.has_floats,
            a.fixed && b.fixed,
            a.size + b.size,
            a.collects_views || b.collects_views,
            a.has_optionals || b.has_optionals};
  }
};

template <class T>
constexpr Traits traits_of() {
  if constexpr (Coded<T>) {
    return traits_of<Representation<T>>();
  } else if constexpr (Number<T> || std::is_enum_v<T>) {
    return {.has_floats = std::is_floating_point_v<T>, .size = sizeof(T)};
  } else if constexpr (Text<T>) {
    return {.borrows = std::same_as<T, std::string_view>, .fixed = false};
  } else if constexpr (Reversed<T>) {
    return traits_of<decltype(T::value)>();
  } else if constexpr (Optional<T> || Collection<T>) {
    constexpr Traits kElement = traits_of<typename T::value_type>();
    return Traits{.fixed = false, .collects_views = Collection<T> && kElement.borrows, .has_optionals = Optional<T>} +
           kElement;
  } else if constexpr (kIsArray<T>) {
    Traits traits = traits_of<typename T::value_type>();
    traits.size *= std::tuple_size_v<T>;
    return traits;
  } else if constexpr (Variant<T>) {
    return Traits{.fixed = false} +
           []<class... Ts>(std::variant<Ts...>*) { return (traits_of<Ts>() + ...); }(static_cast<T*>(nullptr));
  } else if constexpr (Product<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) { return (Traits{} + ... + traits_of<Field<T, I>>()); }
    (FieldIndexes<T>{});
  } else {
    return {.encodable = false};
  }
}

template <class T>
inline constexpr Traits kTraits = traits_of<T>();

template <class T>
constexpr void require_encodable() {
  static_assert(kTraits<T>.encodable,
                "libmr cannot encode this type. Build it from numbers, enums, std::string, std::string_view (not "
                "char*), optional, pair, tuple, variant, array, vector, set, map and plain structs, or specialize "
                "mr::Codec<T> for it.");
}

}  // namespace mr::detail
