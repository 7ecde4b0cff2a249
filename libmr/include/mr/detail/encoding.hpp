/// Turns typed values into bytes and back. Keys are encoded so that memcmp orders them as their values are
/// ordered and equal keys are equal bytes; docs/architecture.md has the format.
#pragma once

#include <mr/detail/bytes.hpp>
#include <mr/detail/shape.hpp>

#include <forward_list>
#include <limits>

namespace mr::detail {

enum class Role { key, value };

/// Owns the text of decoded string_views that could not point into the encoded bytes.
using DecodedText = std::forward_list<std::string>;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                                   std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <Number T>
inline constexpr auto kSignBit = static_cast<Bits<T>>(std::is_signed_v<T> ? Bits<T>{1} << (8 * sizeof(T) - 1) : 0);

template <Number T>
Bits<T> to_ordered(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    // Adding zero turns -0.0 into 0.0.
    const auto bits =
        std::bit_cast<Bits<T>>(__builtin_isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0});
    return (bits & kSignBit<T>) != 0 ? ~bits : bits | kSignBit<T>;
  } else {
    return static_cast<Bits<T>>(static_cast<Bits<T>>(value) ^ kSignBit<T>);
  }
}

template <Number T>
T from_ordered(Bits<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>((bits & kSignBit<T>) != 0 ? bits ^ kSignBit<T> : ~bits);
  } else {
    return static_cast<T>(bits ^ kSignBit<T>);
  }
}

/// Writes text inside a key: bytes 0 and 1 are escaped, and 0 ends it.
char* write_key_text(char* to, std::string_view text);
/// Reads such text, whose bytes were XORed with `flip`, and moves `at` past it.
std::string_view read_key_text(const char*& at, char flip, DecodedText& storage);

/// Vectors of numbers are copied whole when order does not matter.
template <Role R, class T>
concept BulkVector = R == Role::value&& kIsInstance<T, std::vector>&& Number<typename T::value_type> &&
                     !std::same_as<typename T::value_type, bool>;

inline constexpr std::size_t kLongLength = 0xFF;

/// At least the size of what `encode` writes, and cheap to compute. `Last` says that nothing follows the value,
/// so that a text needs no end mark.
template <Role R, bool Last = true, class T>
std::size_t encoded_bound(const T& value) {
  if constexpr (kTraits<T>.fixed) {
    return kTraits<T>.size;
  } else if constexpr (Coded<T>) {
    return encoded_bound<R, Last>(Codec<T>::encode(value));
  } else if constexpr (Text<T>) {
    return Last ? value.size() : R == Role::key ? 2 * value.size() + 1 : value.size() + 5;
  } else if constexpr (Reversed<T>) {
    return encoded_bound<R, false>(value.value);
  } else if constexpr (Optional<T>) {
    return 1 + (value ? encoded_bound<R, Last>(*value) : 0);
  } else if constexpr (Variant<T>) {
    return 1 + std::visit([](const auto& held) { return encoded_bound<R, Last>(held); }, value);
  } else if constexpr (BulkVector<R, T>) {
    return 5 + value.size() * sizeof(typename T::value_type);
  } else if constexpr (Collection<T> || kIsArray<T>) {
    std::size_t size = 1 + value.size();
    for (const typename T::value_type& element : value) size += encoded_bound<R, false>(element);
    return size;
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (encoded_bound<R, (Last && I + 1 == sizeof...(I))>(std::get<I>(tie_fields(value))) + ...);
    }
    (FieldIndexes<T>{});
  }
}

inline char* write_length(char* to, std::size_t length) {
  if (length < kLongLength) return store(to, static_cast<std::uint8_t>(length));
  return store(store(to, std::uint8_t{kLongLength}), static_cast<std::uint32_t>(length));
}

/// Writes `value` to a padded buffer and returns the end of it.
template <Role R, bool Last = true, class T>
char* encode(char* to, const T& value) {
  if constexpr (Coded<T>) {
    return encode<R, Last>(to, Codec<T>::encode(value));
  } else if constexpr (std::is_enum_v<T>) {
    return encode<R>(to, static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (Number<T>) {
    return R == Role::key ? store(to, swap_bytes(to_ordered(value))) : store(to, value);
  } else if constexpr (Text<T>) {
    if constexpr (!Last && R == Role::key) return write_key_text(to, value);
    return copy_to_padded(Last ? to : write_length(to, value.size()), value.data(), value.size());
  } else if constexpr (Reversed<T>) {
    char* const end = encode<R, false>(to, value.value);
    for (; R == Role::key && to != end; ++to) *to = static_cast<char>(~*to);
    return end;
  } else if constexpr (Optional<T>) {
    to = store(to, value.has_value());
    return value ? encode<R, Last>(to, *value) : to;
  } else if constexpr (Variant<T>) {
    to = store(to, static_cast<std::uint8_t>(value.index()));
    return std::visit([to](const auto& held) { return encode<R, Last>(to, held); }, value);
  } else if constexpr (BulkVector<R, T>) {
    const std::size_t size = value.size() * sizeof(typename T::value_type);
    return copy_to_padded(write_length(to, value.size()), reinterpret_cast<const char*>(value.data()), size);
  } else if constexpr (Collection<T>) {
    for (const typename T::value_type& element : value) to = encode<R, false>(store(to, true), element);
    return store(to, false);
  } else if constexpr (kIsArray<T>) {
    for (const auto& element : value) to = encode<R, false>(to, element);
    return to;
  } else {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((to = encode<R, (Last && I + 1 == sizeof...(I))>(to, std::get<I>(tie_fields(value)))), ...);
    }
    (FieldIndexes<T>{});
    return to;
  }
}

/// The engine's own blocks are trusted, since they are checksummed before they are decoded. A user's file is not.
enum class Trust { full, none };

/// Throws an Error that says so.
[[noreturn]] void fail_damaged_row();

/// Reads what `encode` wrote.
template <Role R, Trust Bytes = Trust::full>
class Decoder {
 public:
  Decoder(std::string_view bytes, DecodedText& storage)
      : at_(bytes.data()), end_(bytes.data() + bytes.size()), storage_(storage) {}

  /// `Flipped` says that the bytes are inverted, as those of a descending key are.
  template <class T, bool Last = true, bool Flipped = false>
  T read() {
    if constexpr (Coded<T>) {
      return Codec<T>::decode(read<Representation<T>, Last, Flipped>());
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(read<std::underlying_type_t<T>, Last, Flipped>());
    } else if constexpr (Number<T>) {
      const auto bits = take<Bits<T>, Flipped>();
      if constexpr (std::same_as<T, bool>) expect(bits <= 1);
      return R == Role::key ? from_ordered<T>(swap_bytes(bits)) : std::bit_cast<T>(bits);
    } else if constexpr (Text<T>) {
      if constexpr (!Last && R == Role::key) return T(read_key_text(at_, Flipped ? '\xFF' : '\0', storage_));
      return T(take_bytes(Last ? static_cast<std::size_t>(end_ - at_) : take_length()));
    } else if constexpr (Reversed<T>) {
      return T{read<decltype(T::value), false, (R == Role::key && !Flipped)>()};
    } else if constexpr (Optional<T>) {
      if (take<std::uint8_t, Flipped>() == 0) return std::nullopt;
      return T(std::in_place, read<typename T::value_type, Last, Flipped>());
    } else if constexpr (Variant<T>) {
      return read_alternative<T, 0, Last, Flipped>(take<std::uint8_t, Flipped>());
    } else if constexpr (Collection<T> || kIsArray<T>) {
      return read_elements<T, Flipped>();
    } else {
      return [this]<std::size_t... I>(std::index_sequence<I...>) {
        return T{this->template read<Field<T, I>, (Last && I + 1 == sizeof...(I)), Flipped>()...};
      }
      (FieldIndexes<T>{});
    }
  }

  /// Passes over a T that is not last.
  template <class T>
  void skip() {
    if constexpr (kTraits<T>.fixed) {
      at_ += kTraits<T>.size;
    } else if constexpr (Text<T> && R == Role::key) {
      at_ += std::strlen(at_) + 1;
    } else {
      read<T, false>();
    }
  }

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

 private:
  static void expect(bool holds) {
    if (Bytes == Trust::none && !holds) fail_damaged_row();
  }

  template <class Word, bool Flipped = false>
  Word take() {
    expect(rest().size() >= sizeof(Word));
    const auto word = load<Word>(std::exchange(at_, at_ + sizeof(Word)));
    return Flipped ? static_cast<Word>(~word) : word;
  }

  std::size_t take_length() {
    const std::size_t length = take<std::uint8_t>();
    return length < kLongLength ? length : take<std::uint32_t>();
  }

  std::string_view take_bytes(std::size_t size) {
    expect(rest().size() >= size);
    return {std::exchange(at_, at_ + size), size};
  }

  template <class T, std::size_t I, bool Last, bool Flipped>
  T read_alternative(std::size_t index) {
    if constexpr (I + 1 < std::variant_size_v<T>) {
      if (index != I) return read_alternative<T, I + 1, Last, Flipped>(index);
    }
    expect(index == I);
    return T(std::in_place_index<I>, read<std::variant_alternative_t<I, T>, Last, Flipped>());
  }

  template <class T, bool Flipped>
  T read_elements() {
    using Element = typename T::value_type;
    T elements{};
    if constexpr (kIsArray<T>) {
      for (Element& element : elements) element = read<Element, false, Flipped>();
    } else if constexpr (BulkVector<R, T>) {
      const std::string_view bytes = take_bytes(take_length() * sizeof(Element));
      elements.resize(bytes.size() / sizeof(Element));
      bytes.copy(reinterpret_cast<char*>(elements.data()), bytes.size());
    } else {
      while (take<std::uint8_t, Flipped>() != 0) elements.insert(elements.end(), read<Element, false, Flipped>());
    }
    return elements;
  }

  const char* at_;
  const char* end_;
  DecodedText& storage_;
};

/// The result's string_views point into `bytes` or `storage`.
template <Role R, class T>
T decode(std::string_view bytes, DecodedText& storage) {
  return Decoder<R>(bytes, storage).template read<T>();
}

template <Role R, class T>
std::string encode_to_string(const T& value) {
  require_encodable<T>();
  std::string bytes(encoded_bound<R>(value) + kPadding, '\0');
  bytes.resize(static_cast<std::size_t>(encode<R>(bytes.data(), value) - bytes.data()));
  return bytes;
}

}  // namespace mr::detail
