#pragma once

#include "shuffle/run.hpp"

namespace mr::detail {

/// Joins every `stride` neighbours. A reader then passes over more records, but the cuts stay the same.
void thin_out(std::vector<Fence>& fences, std::size_t stride);

/// One without fences that stands for them all.
RunSummary folded(const std::vector<RunSummary>& runs);

/// What an attempt reports of its runs in one shuffle, in about `most_bytes` however many they are. Their fences get
/// coarser as needed, and when the runs alone are too many, or have no fences, one summary stands for all.
class RunSummaries {
 public:
  explicit RunSummaries(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  [[nodiscard]] std::uint32_t count() const { return count_; }
  void add(RunSummary run);
  [[nodiscard]] std::vector<RunSummary> take() { return std::move(runs_); }

 private:
  std::size_t most_bytes_;
  std::vector<RunSummary> runs_;
  std::uint32_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t stride_ = 1;
  bool is_folded_ = false;
};

}  // namespace mr::detail
