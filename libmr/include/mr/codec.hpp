#pragma once

namespace mr {

/// Specialize this to use a type that is not a plain struct as a record, key or argument:
///
///     template <> struct mr::Codec<Money> {
///       static std::int64_t encode(const Money& money) { return money.cents(); }
///       static Money decode(std::int64_t cents) { return Money::from_cents(cents); }
///     };
///
/// `encode` returns any type that libmr already knows. The type then sorts and compares as that does.
///
/// To write it as text, CSV or JSON, add `print`, which returns what to show: text, a number or any other type that
/// libmr prints. To read it, add `parse`, which takes the same (text as a string_view), and throws or returns an empty
/// optional if that is no T:
///
///       static std::string print(const Money& money) { return money.to_string(); }
///       static std::optional<Money> parse(std::string_view text) { return Money::from_string(text); }
template <class T>
struct Codec {};

/// A key, or a field of one, that sorts from largest to smallest.
template <class T>
struct Descending {
  T value;

  friend bool operator==(const Descending&, const Descending&) = default;
  friend bool operator<(const Descending& a, const Descending& b) { return b.value < a.value; }
};

template <class T>
Descending(T) -> Descending<T>;

}  // namespace mr
