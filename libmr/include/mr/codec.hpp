#pragma once

namespace mr {

/// Specialize this to use a type that is not a plain struct as a record, key or argument:
///
///     template <> struct mr::Codec<Money> {
///       static std::int64_t encode(const Money& money) { return money.cents(); }
///       static Money decode(std::int64_t cents) { return Money::from_cents(cents); }
///     };
///
/// `encode` returns any type that libmr already knows. The type then sorts, compares and prints as that does.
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
