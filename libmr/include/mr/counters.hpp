#pragma once

#include <mr/detail/enum_names.hpp>

#include <cstdint>
#include <functional>
#include <map>

namespace mr {

/// The counters that every job has, under Hadoop's names where Hadoop has them. See docs/counters.md.
enum class Builtin {
  MAP_INPUT_RECORDS,
  MAP_OUTPUT_RECORDS,
  MAP_OUTPUT_BYTES,
  MAP_OUTPUT_MATERIALIZED_BYTES,
  COMBINE_INPUT_RECORDS,
  COMBINE_OUTPUT_RECORDS,
  REDUCE_INPUT_GROUPS,
  REDUCE_INPUT_RECORDS,
  REDUCE_OUTPUT_RECORDS,
  REDUCE_SHUFFLE_BYTES,
  SHUFFLED_MAPS,
  MERGED_MAP_OUTPUTS,
  SPILLED_RECORDS,
  MAP_SKIPPED_RECORDS,
  CPU_MILLISECONDS,
  BYTES_READ,
  BYTES_WRITTEN,
  FILE_BYTES_READ,
  FILE_BYTES_WRITTEN,
  TOTAL_LAUNCHED_MAPS,
  TOTAL_LAUNCHED_REDUCES,
  NUM_FAILED_MAPS,
  NUM_FAILED_REDUCES,
  NUM_KILLED_MAPS,
  NUM_KILLED_REDUCES,
  MILLIS_MAPS,
  MILLIS_REDUCES,
  EMPTY_ROWS_SKIPPED,
  HEADER_ROWS_SKIPPED,
  JOIN_MATCHED_LEFT_ROWS,
  JOIN_MATCHED_RIGHT_ROWS,
  JOIN_UNMATCHED_LEFT_ROWS,
  JOIN_UNMATCHED_RIGHT_ROWS,
  BROADCAST_JOINS,
  LOST_WORKERS,
  RECOMPUTED_TASKS,
  SPECULATIVE_ATTEMPTS,
  FORMULA_CELLS_GUARDED,
};

namespace detail {

std::string_view builtin_group(Builtin counter);
bool is_builtin_group(std::string_view group);

/// Throws Error if `count` is past Counters::kLimit, and blames `group`.
void check_counter_count(std::size_t count, std::string_view group);

/// Calls `use(group, name)` with the names of a user's or a built-in counter.
template <ScopedEnum E, class Use>
[[gnu::always_inline]] inline decltype(auto) with_counter_names(E counter, Use use) {
  return with_enum_names(counter, [&](std::string_view group, std::string_view name) -> decltype(auto) {
    if constexpr (std::is_same_v<E, Builtin>) group = builtin_group(counter);
    return use(group, name);
  });
}

}  // namespace detail

/// Counter totals, by group and name.
class Counters {
 public:
  using Group = std::map<std::string, std::int64_t, std::less<>>;
  using Groups = std::map<std::string, Group, std::less<>>;

  /// The most counters that a job may have, beside the built-in ones.
  static constexpr std::size_t kLimit = 1'000'000;

  /// Zero for a counter that nothing counted.
  [[nodiscard]] std::int64_t get(std::string_view group, std::string_view name) const;
  template <detail::ScopedEnum E>
  [[nodiscard]] std::int64_t get(E counter) const {
    return detail::with_counter_names(counter, [this](auto group, auto name) { return this->get(group, name); });
  }

  /// Throws Error if a total leaves 64 bits or there would be more than kLimit counters.
  void add(std::string_view group, std::string_view name, std::int64_t amount);
  void add(Builtin counter, std::uint64_t amount);
  void add(const Counters& other);

  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// `{"group": {"NAME": n}}`
  [[nodiscard]] std::string to_json() const;

  bool operator==(const Counters&) const = default;

 private:
  Groups groups_;
  std::size_t size_ = 0;
  std::size_t own_size_ = 0;  ///< Without the built-in ones.
};

}  // namespace mr
