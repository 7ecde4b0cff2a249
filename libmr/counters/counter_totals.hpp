#pragma once

#include <mr/counters.hpp>

namespace mr::detail {

/// The sum of the user counters of the attempts that count, which come and go in any order.
class CounterTotals {
 public:
  /// Throws Error if there are too many counters then.
  void add(const Counters::Groups& of_attempt);
  void remove(const Counters::Groups& of_attempt);

  /// Throws Error if a total does not fit in 64 bits.
  [[nodiscard]] Counters counters() const;

 private:
  struct Total {
    std::int64_t wrapped = 0;
    std::int32_t wraps = 0;  ///< Upwards, less those downwards.
    std::uint32_t attempts = 0;
  };

  std::map<std::string, std::map<std::string, Total>> groups_;
  std::size_t size_ = 0;
};

[[noreturn]] void fail_counter_overflow(std::string_view group, std::string_view name);

}  // namespace mr::detail
