#include "counters/counter_totals.hpp"

namespace mr::detail {

void CounterTotals::add(const Counters::Groups& of_attempt) {
  for (const auto& [group, counts] : of_attempt) {
    std::map<std::string, Total>& totals = groups_[group];
    for (const auto& [name, count] : counts) {
      Total& total = totals[name];
      if (total.attempts++ == 0) check_counter_count(++size_, group);
      if (__builtin_add_overflow(total.wrapped, count, &total.wrapped)) total.wraps += count > 0 ? 1 : -1;
    }
  }
}

void CounterTotals::remove(const Counters::Groups& of_attempt) {
  for (const auto& [group, counts] : of_attempt) {
    std::map<std::string, Total>& totals = groups_.at(group);
    for (const auto& [name, count] : counts) {
      Total& total = totals.at(name);
      if (__builtin_sub_overflow(total.wrapped, count, &total.wrapped)) total.wraps -= count > 0 ? 1 : -1;
      if (--total.attempts == 0) size_ -= totals.erase(name);
    }
  }
}

Counters CounterTotals::counters() const {
  Counters all;
  for (const auto& [group, totals] : groups_) {
    for (const auto& [name, total] : totals) {
      if (total.wraps != 0) fail_counter_overflow(group, name);
      all.add(group, name, total.wrapped);
    }
  }
  return all;
}

}  // namespace mr::detail
