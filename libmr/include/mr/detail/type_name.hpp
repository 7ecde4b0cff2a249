#pragma once

#include <mr/detail/shape.hpp>

namespace mr::detail {

/// Names how a type is encoded, the same under any compiler: "(text,desc i32)". Stored files hold these.
template <class T>
std::string type_name() {
  const auto join = [](std::initializer_list<std::string_view> parts) {
    std::string name;
    for (const std::string_view part : parts) name += part;
    return name;
  };
  const auto list = [join]<class... Ts>(std::type_identity<Ts>...) {
    std::string names;
    (((names += names.empty() ? "" : ",") += type_name<Ts>()), ...);
    return join({"(", names, ")"});
  };
  if constexpr (Coded<T>) {
    return type_name<Representation<T>>();
  } else if constexpr (std::is_enum_v<T>) {
    return type_name<std::underlying_type_t<T>>();
  } else if constexpr (Number<T>) {
    return join({std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u", std::to_string(8 * sizeof(T))});
  } else if constexpr (Text<T>) {
    return "text";
  } else if constexpr (Reversed<T>) {
    return join({"desc ", type_name<decltype(T::value)>()});
  } else if constexpr (Optional<T> || Collection<T>) {
    return join({Optional<T> ? "optional " : "list ", type_name<typename T::value_type>()});
  } else if constexpr (kIsArray<T>) {
    return join({std::to_string(std::tuple_size_v<T>), " of ", type_name<typename T::value_type>()});
  } else if constexpr (Variant<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return join({"variant", list(std::type_identity<std::variant_alternative_t<I, T>>{}...)});
    }
    (std::make_index_sequence<std::variant_size_v<T>>{});
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return list(std::type_identity<Field<T, I>>{}...); }
    (FieldIndexes<T>{});
  }
}

}  // namespace mr::detail
