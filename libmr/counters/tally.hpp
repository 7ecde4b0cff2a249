#pragma once

#include <mr/counters.hpp>

#include <array>

namespace mr::detail {

/// The built-in counters of one attempt or of many.
struct Tally {
  static constexpr std::size_t kSize = static_cast<std::size_t>(Builtin::FORMULA_CELLS_GUARDED) + 1;

  std::uint64_t& operator[](Builtin counter) { return values[static_cast<std::size_t>(counter)]; }
  std::uint64_t operator[](Builtin counter) const { return values[static_cast<std::size_t>(counter)]; }

  Tally& operator+=(const Tally& other) {
    for (std::size_t i = 0; i < kSize; ++i) values[i] += other.values[i];
    return *this;
  }

  Tally& operator-=(const Tally& other) {
    for (std::size_t i = 0; i < kSize; ++i) values[i] -= other.values[i];
    return *this;
  }

  void add_to(Counters& totals) const {
    for (std::size_t i = 0; i < kSize; ++i) totals.add(static_cast<Builtin>(i), values[i]);
  }

  std::array<std::uint64_t, kSize> values{};
};

}  // namespace mr::detail
