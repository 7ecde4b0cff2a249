/// How a shuffle orders and groups its encoded keys.
#pragma once

#include <mr/detail/encoding.hpp>

#include <functional>

namespace mr::detail {

using KeyTest = std::function<bool(std::string_view, std::string_view)>;
/// The size of the start of an encoded key.
using PrefixSize = std::size_t (*)(std::string_view);

/// The functions may be the user's and have state, so each thread works on its own copy.
struct KeyOrder {
  KeyTest less{};                     ///< Unset for the order of the bytes.
  PrefixSize group_prefix = nullptr;  ///< If set, keys with the same prefix are one group.
  KeyTest same_group{};               ///< If neither is set, keys that tie are one group.

  /// True if groups are just equal bytes.
  [[nodiscard]] bool is_plain() const { return !less && group_prefix == nullptr && !same_group; }
  [[nodiscard]] bool before(std::string_view a, std::string_view b) const { return less ? less(a, b) : a < b; }
  [[nodiscard]] bool in_one_group(std::string_view earlier, std::string_view later) const;

  /// Throws Error if a user's function is wrong about a key and itself, as `<=` in place of `<` is.
  void check_on(std::string_view key) const;
};

/// The size of the leading fields of an encoded key, when more follows them.
template <class... Fields>
std::size_t size_of_fields(std::string_view key) {
  DecodedText text;
  Decoder<Role::key> decoder(key, text);
  (decoder.skip<Fields>(), ...);
  return key.size() - decoder.rest().size();
}

/// Null if those are all of K's fields.
template <class K, std::size_t Count>
PrefixSize prefix_of_first() {
  static_assert(Product<K>, "mr::first_fields needs a key that is a struct, a pair or a tuple.");
  static_assert(Count >= 1 && Count <= kFieldCount<K>,
                "mr::first_fields<N> needs N from 1 to the key's number of fields.");
  if constexpr (Count == kFieldCount<K>) {
    return nullptr;
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) { return &size_of_fields<Field<K, I>...>; }
    (std::make_index_sequence<Count>{});
  }
}

/// Makes a test of encoded keys from one of typed keys.
template <class K, class F>
KeyTest on_decoded(F test) {
  static_assert(std::is_invocable_r_v<bool, F&, const K&, const K&>, "A comparator takes two keys and returns bool.");
  static_assert(std::same_as<std::remove_cvref_t<std::invoke_result_t<F&, const K&, const K&>>, bool>,
                "A comparator returns bool, as a < b does; not an int, as Java's do.");
  return [test](std::string_view a, std::string_view b) mutable {
    DecodedText text;
    return test(decode<Role::key, K>(a, text), decode<Role::key, K>(b, text));
  };
}

}  // namespace mr::detail
