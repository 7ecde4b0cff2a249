#pragma once

#include <mr/detail/encoding.hpp>

namespace mr::detail {

/// Names how a type is encoded, the same under any compiler: "(text,desc i32)". Stored files hold these.
template <class T, Role R = Role::key>
std::string type_name() {
  const auto join = [](std::initializer_list<std::string_view> parts) {
    std::string name;
    for (const std::string_view part : parts) name += part;
    return name;
  };
  const auto list = [join]<class... Ts>(std::type_identity<Ts>...) {
    std::string names;
    (((names += names.empty() ? "" : ",") += type_name<Ts, R>()), ...);
    return join({"(", names, ")"});
  };
  if constexpr (R == Role::value && TimePoint<T>) {
    return join({"time ", std::to_string(T::period::num), "/", std::to_string(T::period::den), " ",
                 type_name<typename T::rep>()});
  } else if constexpr (R == Role::value && (std::same_as<T, bool> || std::same_as<T, char>)) {
    return std::same_as<T, bool> ? "bool" : "char";
  } else if constexpr (BulkVector<R, T>) {
    return join({"vector ", type_name<typename T::value_type, R>()});
  } else if constexpr (Coded<T>) {
    return type_name<Representation<T>, R>();
  } else if constexpr (std::is_enum_v<T>) {
    return type_name<std::underlying_type_t<T>, R>();
  } else if constexpr (Number<T>) {
    return join({std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u", std::to_string(8 * sizeof(T))});
  } else if constexpr (Text<T>) {
    return "text";
  } else if constexpr (Reversed<T>) {
    return join({"desc ", type_name<decltype(T::value), R>()});
  } else if constexpr (Optional<T> || Collection<T>) {
    return join({Optional<T> ? "optional " : "list ", type_name<typename T::value_type, R>()});
  } else if constexpr (kIsArray<T>) {
    return join({std::to_string(std::tuple_size_v<T>), " of ", type_name<typename T::value_type, R>()});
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
