/// Hadoop's three ways to sample, for Dataset::sample. Each reads at most `max_splits` of the stage's tasks, spread
/// evenly over the input, so what they keep depends on how the input is split.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace mr {

inline constexpr std::uint32_t kAllSplits = std::numeric_limits<std::uint32_t>::max();

/// The first rows of each split, `samples` in all. The cheapest, and a poor choice for sorted input.
struct SplitSampler {
  std::size_t samples;
  std::uint32_t max_splits = kAllSplits;
};

/// Rows at even intervals, `frequency` of them in all.
struct IntervalSampler {
  double frequency;
  std::uint32_t max_splits = kAllSplits;
};

/// Each row with probability `frequency`; and if that gives more than `samples`, a random choice of those.
struct RandomSampler {
  double frequency;
  std::size_t samples;
  std::uint32_t max_splits = kAllSplits;
  std::uint64_t seed = 0;
};

}  // namespace mr
