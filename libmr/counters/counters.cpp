#include <fmt/core.h>
#include <mr/counters.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>

#include <algorithm>

#include "counters/builtin_groups.hpp"
#include "counters/counter_totals.hpp"

namespace mr {

std::string_view detail::builtin_group(Builtin counter) {
  std::string_view name;
  for (const BuiltinGroup& group : kBuiltinGroups) {
    if (group.first <= counter) name = group.name;
  }
  return name;
}

bool detail::is_builtin_group(std::string_view group) {
  return std::any_of(kBuiltinGroups.begin(), kBuiltinGroups.end(),
                     [&](const BuiltinGroup& builtin) { return builtin.name == group; });
}

std::int64_t Counters::get(std::string_view group, std::string_view name) const {
  const auto counters = groups_.find(group);
  if (counters == groups_.end()) return 0;
  const auto counter = counters->second.find(name);
  return counter == counters->second.end() ? 0 : counter->second;
}

void Counters::add(std::string_view group, std::string_view name, std::int64_t amount) {
  const auto [counter, is_new] = groups_[std::string(group)].try_emplace(std::string(name), 0);
  size_ += is_new ? 1 : 0;
  if (is_new && !detail::is_builtin_group(group)) detail::check_counter_count(++own_size_, group);
  if (__builtin_add_overflow(counter->second, amount, &counter->second)) detail::fail_counter_overflow(group, name);
}

void detail::fail_counter_overflow(std::string_view group, std::string_view name) {
  throw Error(fmt::format("counter {} of group {} overflows 64 bits.", in_quotes(name), in_quotes(group)));
}

void Counters::add(Builtin counter, std::uint64_t amount) {
  detail::with_counter_names(counter, [&](std::string_view group, std::string_view name) {
    add(group, name, static_cast<std::int64_t>(amount));
  });
}

void Counters::add(const Counters& other) {
  for (const auto& [group, counters] : other.groups_) {
    for (const auto& [name, value] : counters) add(group, name, value);
  }
}

void detail::check_counter_count(std::size_t count, std::string_view group) {
  if (count <= Counters::kLimit) return;
  throw Error(fmt::format("group {} takes the job past {} counters.\nCount by key with reduce_by_key instead.",
                          in_quotes(group), Counters::kLimit));
}

}  // namespace mr
