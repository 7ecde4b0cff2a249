#pragma once

#include <mr/counters.hpp>

#include <memory>

namespace mr::detail {

/// The counters that a worker's attempts have used so far, so that a job with too many fails early. Thread-safe.
class CounterNames;
std::shared_ptr<CounterNames> make_counter_names();

/// One attempt's user counters: plain integers, found through an inline cache. Not thread-safe.
class CounterTable {
 public:
  explicit CounterTable(CounterNames* of_job = nullptr);
  CounterTable(const CounterTable&) = delete;
  CounterTable& operator=(const CounterTable&) = delete;
  ~CounterTable();

  /// The reference lives as long as the table.
  [[gnu::always_inline]] std::int64_t& find(std::string_view group, std::string_view name) {
    const std::size_t ends = name.empty() ? 0 : byte(name.front()) * 8 + byte(name.back());
    Cached& cached = cache_[(ends + name.size() * 37 + group.size() * 101) % cache_.size()];
    if (cached.value == nullptr || group != cached.group || name != cached.name) [[unlikely]]
      cached = look_up(group, name);
    return *cached.value;
  }

  [[nodiscard]] std::size_t size() const;
  void add_to(Counters& totals) const;

 private:
  struct Cached {
    std::string_view group;
    std::string_view name;
    std::int64_t* value = nullptr;
  };
  struct Entries;

  static std::size_t byte(char c) { return static_cast<unsigned char>(c); }
  Cached look_up(std::string_view group, std::string_view name);

  std::array<Cached, 256> cache_{};
  std::unique_ptr<Entries> entries_;
  CounterNames* of_job_;
};

}  // namespace mr::detail
