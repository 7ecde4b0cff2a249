/// Reads one value from text: a CSV field, a -D setting, or the argument of mr::parse.
#pragma once

#include <mr/detail/bytes.hpp>
#include <mr/detail/shape.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <stdexcept>

namespace mr::detail {

/// The value of 1 to 8 padded digits, computed without a branch. Clears `ok` if one is no digit.
[[gnu::always_inline]] inline std::uint64_t parse_digits(const char* text, std::size_t count, bool& ok) {
  std::uint64_t digits = (load<std::uint64_t>(text) ^ 0x3030303030303030) << (64 - 8 * count);
  ok &= (((digits + 0x7676767676767676) | digits) & 0x8080808080808080) == 0;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return (digits * 10000 + (digits >> 32)) & 0xFFFFFFFF;
}

template <class T>
bool parse_with_library(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

template <Integer T>
[[gnu::always_inline]] inline bool parse_padded_integer(std::string_view text, T& value) {
  const bool negative = *text.data() == '-';
  const std::size_t sign = (negative || *text.data() == '+') ? 1 : 0;
  const char* const digits = text.data() + sign;
  const std::size_t count = text.size() - sign;
  bool ok = true;
  std::uint64_t magnitude = 0;
  if (count - 1 < 8) {
    magnitude = parse_digits(digits, count, ok);
  } else if (count - 1 < 16) {
    magnitude = parse_digits(digits, count - 8, ok) * 100'000'000 + parse_digits(digits + count - 8, 8, ok);
  } else {
    return parse_with_library(text, value);
  }
  const auto number = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
  value = static_cast<T>(number);
  return ok && std::in_range<T>(number) && (std::is_signed_v<T> || !negative);
}

/// The usual decimals, of up to 8 digits on each side of the point and 15 in all. Those digits and the power of ten are
/// exact as doubles, so their quotient is the nearest double.
[[gnu::always_inline]] inline bool parse_padded_double(std::string_view text, double& value) {
  static constexpr std::array<std::int64_t, 9> kPowersOfTen{1,       10,        100,        1'000,      10'000,
                                                            100'000, 1'000'000, 10'000'000, 100'000'000};
  const std::size_t sign = *text.data() == '-' ? 1 : 0;
  const char* const digits = text.data() + sign;
  const std::size_t size = text.size() - sign;
  const std::uint64_t others = load<std::uint64_t>(digits) ^ 0x2E2E2E2E2E2E2E2E;
  const std::uint64_t points = (others - 0x0101010101010101) & ~others & 0x8080808080808080;
  const std::size_t whole = std::min(static_cast<std::size_t>(std::countr_zero(points)) / 8, size);
  const std::size_t decimals = whole == size ? 0 : size - whole - 1;
  bool ok = size - 1 < 16 && whole != 0 && decimals <= 8 && (whole == size || digits[whole] == '.');
  if (!ok) return parse_with_library(text, value);
  auto number = static_cast<std::int64_t>(parse_digits(digits, whole, ok)) * kPowersOfTen[decimals];
  if (decimals != 0) number += static_cast<std::int64_t>(parse_digits(digits + whole + 1, decimals, ok));
  if (!ok) return parse_with_library(text, value);
  const double magnitude = static_cast<double>(number) / static_cast<double>(kPowersOfTen[decimals]);
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | std::uint64_t{sign} << 63);
  return true;
}

bool parse_bool(std::string_view text, bool& value);

/// The digits and the sign of a whole number that is written as 12.0 or 1.5e3; nothing for other text.
std::optional<std::string> whole_number_in(std::string_view text);

template <Integer T>
bool parse_whole_number(std::string_view text, T& value) {
  const std::optional<std::string> digits = whole_number_in(text);
  return digits && parse_with_library(*digits, value);
}

/// False if the type's Codec refuses it.
template <Coded T>
bool from_text_form(const TextForm<T>& form, T& value) try {
  static_assert(
      requires { Codec<T>::parse(form); },
      "To read this type from text, give its mr::Codec a static parse() that takes what its print() returns.");
  std::optional<T> parsed = Codec<T>::parse(form);
  if (!parsed) return false;
  value = *std::move(parsed);
  return true;
} catch (const std::runtime_error&) {
  return false;
} catch (const std::logic_error&) {
  return false;
}

template <class T>
inline constexpr bool kParsable = Number<T> || Text<T> || Coded<T>;
template <class T>
inline constexpr bool kParsable<std::optional<T>> = kParsable<T>;

/// False if `text` is no T. Empty text is an empty optional. `Padded` says that the text lies in an engine buffer.
template <bool Padded, class T>
[[gnu::always_inline]] inline bool parse_into(std::string_view text, T& value, const TimeFormat* times = nullptr) {
  static_assert(kParsable<T>,
                "libmr reads numbers, bool, char, std::string, std::string_view, times, types with an mr::Codec and "
                "optionals of them from text. Read anything else as a string and convert it in map().");
  if constexpr (Text<T>) {
    value = text;
    return true;
  } else if constexpr (Optional<T>) {
    if (!text.empty()) return parse_into<Padded>(text, value.emplace(), times);
    value.reset();
    return true;
  } else if constexpr (TimePoint<T>) {
    return parse_time(text, value, times);
  } else if constexpr (Coded<T>) {
    TextForm<T> form{};
    return parse_into<Padded>(text, form, times) && from_text_form(form, value);
  } else if constexpr (std::same_as<T, bool>) {
    return parse_bool(text, value);
  } else if constexpr (std::same_as<T, char>) {
    return text.size() == 1 && text.copy(&value, 1) == 1;
  } else if constexpr (Integer<T> && Padded) {
    return parse_padded_integer(text, value);
  } else if constexpr (std::same_as<T, double> && Padded) {
    return parse_padded_double(text, value);
  } else {
    return parse_with_library(text, value);
  }
}

/// Completes "which is not ...".
template <class T>
std::string expectation() {
  if constexpr (Optional<T>) {
    return expectation<typename T::value_type>();
  } else if constexpr (TimePoint<T>) {
    return std::same_as<T, Date> ? "a date such as 2024-03-31" : "a time such as 2024-03-31T23:59:00Z";
  } else if constexpr (Coded<T>) {
    return "what the mr::Codec of its type parses";
  } else if constexpr (Integer<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::is_signed_v<T> && sizeof(T) == 8) return "a whole number of 64 bits";
    return "a whole number from " + std::to_string(Limits::min()) + " to " + std::to_string(Limits::max());
  } else {
    return std::same_as<T, bool> ? "true or false" : std::same_as<T, char> ? "one character" : "a number";
  }
}

/// Throws a BadRecord that says so.
[[noreturn]] void fail_to_parse(std::string_view text, const std::string& expected);

}  // namespace mr::detail
