/// Numbers for people.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <span>

namespace mr::detail {

inline std::string three_digits(std::uint64_t amount, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  if (amount < 1000) return fmt::format("{}{}", amount, *unit);
  auto scaled = static_cast<double>(amount);
  for (; scaled >= 999.5; ++unit) scaled /= 1000;
  return fmt::format("{:.3g}{}", scaled, *unit);
}

inline std::string short_count(std::uint64_t count) { return three_digits(count, {"", "k", "M", "G", "T", "P", "E"}); }

inline std::string short_size(std::uint64_t bytes) {
  return three_digits(bytes, {" B", " kB", " MB", " GB", " TB", " PB", " EB"});
}

inline std::string short_time(std::chrono::milliseconds time) {
  const auto seconds = time.count() / 1000;
  if (seconds >= 3600) return fmt::format("{} h {:02} m", seconds / 3600, seconds / 60 % 60);
  if (seconds >= 60) return fmt::format("{} m {:02} s", seconds / 60, seconds % 60);
  return fmt::format("{:.{}f} s", static_cast<double>(time.count()) / 1000, seconds < 10 ? 2 : 1);
}

}  // namespace mr::detail
