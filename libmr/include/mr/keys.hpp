/// Ways to say which part of a row or a key counts.
#pragma once

#include <mr/detail/projection.hpp>

#include <bit>
#include <cstdint>

namespace mr {

/// A function of a row that gives several of its fields as one key. Each is a member pointer or a function.
template <class... Projections>
auto fields(Projections... projections) {
  return [=](const auto& row) { return std::make_tuple(detail::project(projections, row)...); };
}

/// A function of a row that gives a field, to be sorted from largest to smallest.
template <class Projection>
auto descending(Projection projection) {
  return [=](const auto& row) { return Descending{detail::project(projection, row)}; };
}

template <std::size_t Count>
struct FirstFields {};

/// The leading fields of a struct, pair or tuple key, for Grouped::group_by and Grouped::partition_by.
template <std::size_t Count>
inline constexpr FirstFields<Count> first_fields{};

namespace detail {

inline std::uint32_t java_hash(std::string_view bytes, std::uint32_t hash) {
  for (const char byte : bytes)
    hash =
        31 * hash + static_cast<std::uint32_t>(static_cast<signed char>(byte));  // NOLINT(bugprone-signed-char-misuse)
  return hash;
}

/// Java's hashCode of the Writable that holds such a value.
template <class K>
std::uint32_t writable_hash(const K& key) {
  if constexpr (Coded<K>) {
    return writable_hash(Codec<K>::encode(key));
  } else if constexpr (Text<K>) {
    return java_hash(key, 1);
  } else if constexpr (std::same_as<K, bool>) {
    return key ? 0 : 1;
  } else if constexpr (std::same_as<K, float>) {
    return std::bit_cast<std::uint32_t>(key + 0.0F);  // -0.0 is the same key as 0.0.
  } else if constexpr (std::same_as<K, double>) {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(key));
  } else {
    static_assert(Integer<K>,
                  "mr::hadoop_hash takes the keys that Hadoop has a Writable for: text, integers, floating-point "
                  "numbers and bool.");
    return static_cast<std::uint32_t>(key);
  }
}

}  // namespace detail

/// A partitioner that gives what Hadoop's HashPartitioner gives.
inline constexpr auto hadoop_hash = [](const auto& key, std::uint32_t partitions) {
  return (detail::writable_hash(key) & 0x7FFFFFFF) % partitions;
};

}  // namespace mr
