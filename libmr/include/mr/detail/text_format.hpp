/// How a record is written as a line of text.
#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/growing_bytes.hpp>
#include <mr/detail/shape.hpp>

#include <algorithm>
#include <charconv>

namespace mr::detail {

inline constexpr std::size_t kLongestNumber = 32;

/// The eight digits of a number below 100,000,000, the first in the lowest byte, computed without a branch.
inline std::uint64_t digits_of(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | number % 10000 << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

/// As std::to_chars, whose loop over digits costs more than the rest of writing a row does.
template <Integer T>
[[gnu::always_inline]] inline char* write_integer(char* to, T value) {
  constexpr std::uint64_t kEightDigits = 100'000'000;
  constexpr std::uint64_t kZeros = 0x3030303030303030;
  const bool negative = std::cmp_less(value, 0);
  const std::uint64_t magnitude = negative ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
  if (magnitude >= kEightDigits * kEightDigits) [[unlikely]]
    return std::to_chars(to, to + kLongestNumber, value).ptr;
  *to = '-';
  to += negative ? 1 : 0;
  const bool is_long = magnitude >= kEightDigits;
  const std::uint64_t first = digits_of(is_long ? magnitude / kEightDigits : magnitude);
  const int zeros = std::countr_zero(first | std::uint64_t{1} << 56) / 8;
  to = store(to, (first | kZeros) >> 8 * zeros) - zeros;
  return is_long ? store(to, digits_of(magnitude % kEightDigits) | kZeros) : to;
}

/// The ways in which `format` writes text: as it is, and the same for an error message.
struct Verbatim {
  static void append(ByteSink& out, std::string_view text) { out.append(text); }
};
struct InMessage : Verbatim {};

/// Refuses text that would read back as other rows or fields.
struct CheckedFields {
  [[gnu::always_inline]] void append(ByteSink& out, std::string_view text) const {
    constexpr std::size_t kShort = 256;
    if (text.size() > kShort) [[unlikely]] {
      check(text);
      return out.append(text);
    }
    char* const copy = out.reserve(text.size());
    out.advance(copy_to_padded(copy, text.data(), text.size()));
    for (std::size_t at = 0; at < text.size(); at += 8) {
      const auto word = load<std::uint64_t>(copy + at);
      const std::uint64_t up_to_cr = (word - 0x0E0E0E0E0E0E0E0E) & ~word & 0x8080808080808080;
      if (static_cast<std::size_t>(std::countr_zero(up_to_cr)) / 8 < std::min<std::size_t>(text.size() - at, 8))
          [[unlikely]]
        return check(text);
    }
  }
  /// Throws Error if it holds one of `refused`.
  void check(std::string_view text) const;

  std::string_view refused;
};

/// Fields are joined by `separator`. Inside a collection, elements are joined by ',' and their fields by ':'.
template <class T, class Style = Verbatim>
inline void format(ByteSink& out, const T& value, char separator = '\t', const Style& style = {}) {
  if constexpr (TimePoint<T>) {
    out.advance(write_time(out.reserve(2 * kLongestNumber), value));
  } else if constexpr (Coded<T> && !Printed<T> && std::same_as<Style, InMessage>) {
    format(out, Codec<T>::encode(value), separator, style);
  } else if constexpr (Coded<T>) {
    format(out, printed_form(value), separator, style);
  } else if constexpr (std::is_enum_v<T>) {
    format(out, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::same_as<T, bool>) {
    out.append(value ? "true" : "false");
  } else if constexpr (std::same_as<T, char>) {
    style.append(out, {&value, 1});
  } else if constexpr (Integer<T>) {
    out.advance(write_integer(out.reserve(kLongestNumber), value));
  } else if constexpr (Number<T>) {
    char* const at = out.reserve(kLongestNumber);
    out.advance(std::to_chars(at, at + kLongestNumber, value).ptr);
  } else if constexpr (Text<T>) {
    style.append(out, value);
  } else if constexpr (Reversed<T>) {
    format(out, value.value, separator, style);
  } else if constexpr (Optional<T>) {
    if (value) format(out, *value, separator, style);
  } else if constexpr (Variant<T>) {
    std::visit([&](const auto& held) { format(out, held, separator, style); }, value);
  } else if constexpr (Collection<T> || kIsArray<T>) {
    bool first = true;
    for (const typename T::value_type& element : value) {
      if (!std::exchange(first, false)) out.put(',');
      format(out, element, ':', style);
    }
  } else {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (((I == 0 ? void() : out.put(separator)), format(out, std::get<I>(tie_fields(value)), separator, style)), ...);
    }
    (FieldIndexes<T>{});
  }
}

/// `text` in quotes, shortened and escaped so that it is safe to print.
std::string in_quotes(std::string_view text);

/// All of `text`, with what could control a terminal escaped. Line ends and tabs stay.
std::string printable(std::string_view text);

/// Keeps all that is written to it.
class TextBuffer final : public ByteSink {
 public:
  [[nodiscard]] std::string_view text() const {
    return cursor_ == nullptr ? "" : std::string_view(bytes_.data(), cursor_);
  }
  /// Gives back the memory that a long text has taken.
  void clear() {
    if (bytes_.size() >= GrowingBytes::kMany) [[unlikely]] {
      bytes_.resize(0);
      limit_ = nullptr;
    }
    cursor_ = bytes_.data();
  }

 private:
  void make_room(std::size_t size) override;

  GrowingBytes bytes_;
};

/// Keeps the start of what is written to it.
class Excerpt final : public ByteSink {
 public:
  [[nodiscard]] std::string_view text() const;

 private:
  void make_room(std::size_t size) override;

  std::string bytes_;
};

/// A value as an error message shows it.
template <class T>
std::string describe(const T& value) {
  Excerpt excerpt;
  format(excerpt, value, ' ', InMessage{});
  return in_quotes(excerpt.text());
}

}  // namespace mr::detail
