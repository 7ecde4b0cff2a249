/// Finding the keys that most records of a shuffle have.
#pragma once

#include <mr/detail/plan.hpp>

#include "shuffle/run.hpp"
#include "sort/radix_sort.hpp"

namespace mr::detail {

/// Adds up the records of equal keys, and keeps the hottest few.
void add_hot_keys(std::vector<HotKey>& total, const std::vector<HotKey>& more);

/// Looks at a few hundred records of a batch, evenly spaced in its order. A key that two of them have is hot.
class HotKeySampler {
 public:
  HotKeySampler(const Shuffle& shuffle, std::size_t batch_records);

  void sample(std::uint32_t partition, std::span<const SortEntry> sorted);
  /// While the batch is still there.
  [[nodiscard]] std::vector<HotKey> hottest();

 private:
  struct Streak {
    std::uint32_t partition;
    std::string_view key;
    std::uint64_t samples;
  };

  [[nodiscard]] std::string_view group_of(std::string_view key) const;

  const Shuffle& shuffle_;
  const std::size_t stride_;
  std::size_t next_ = 0;
  std::vector<Streak> streaks_;
};

}  // namespace mr::detail
