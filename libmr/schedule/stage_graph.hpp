#pragma once

#include <set>

#include "schedule/job_shape.hpp"

namespace mr::detail {

/// Which stages may run, and which shuffles are still wanted. A finished stage can be taken up again.
class StageGraph {
 public:
  StageGraph(const JobShape& shape, std::size_t shuffles);

  /// Returns the shuffles that have lost their last reader.
  std::vector<ShuffleId> finish(std::uint32_t stage);
  /// Does nothing to one that is not finished. Returns the shuffles that had no reader left, and now have.
  std::vector<ShuffleId> resume(std::uint32_t stage);

  /// The unfinished stages whose inputs are complete.
  [[nodiscard]] const std::set<std::uint32_t>& ready() const { return ready_; }
  [[nodiscard]] bool all_finished() const { return unfinished_ == 0; }
  [[nodiscard]] bool has_reader(ShuffleId shuffle) const { return shuffles_[shuffle].readers_left != 0; }
  /// Finished or not.
  [[nodiscard]] const std::vector<std::uint32_t>& readers(ShuffleId shuffle) const {
    return shuffles_[shuffle].readers;
  }

 private:
  struct StageState {
    bool is_finished = true;
    std::size_t needs_left = 0;
  };
  struct ShuffleState {
    std::vector<std::uint32_t> readers;
    std::size_t readers_left = 0;
    std::size_t writers_left = 0;
  };

  void update(std::uint32_t stage);

  const JobShape& shape_;
  std::vector<StageState> stages_;
  std::vector<ShuffleState> shuffles_;
  std::set<std::uint32_t> ready_;
  std::size_t unfinished_ = 0;
};

}  // namespace mr::detail
