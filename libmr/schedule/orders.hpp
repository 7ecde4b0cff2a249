/// What the scheduler has the coordinator do.
#pragma once

#include <chrono>

#include "task/task_spec.hpp"

namespace mr::detail {

/// Since any fixed moment.
using Time = std::chrono::milliseconds;

struct Start {
  WorkerId worker = 0;
  TaskSpec spec;  ///< The paths of its files are left to the coordinator.
};

/// The attempt is to end soon. It still reports.
struct Cancel {
  WorkerId worker = 0;
  AttemptId attempt;
};

/// What the attempt wrote will never count.
struct Discard {
  WorkerId worker = 0;
  AttemptId attempt;
  std::vector<ShuffleKey> shuffles;
};

/// The attempt has ended or is lost, and needs its side data no longer.
struct Release {
  WorkerId worker = 0;
  AttemptId attempt;
};

/// For every worker: the shuffle has no reader left.
struct Spent {
  ShuffleId shuffle = 0;
  ShuffleKey key = 0;
  bool drop_runs = false;  ///< Not only its table.
};

/// The worker is to be ended. The scheduler already counts it as lost.
struct Dismiss {
  WorkerId worker = 0;
  std::string reason;
  bool is_cut_off = false;  ///< Another worker on its host would fare no better for a while.
};

using Order = std::variant<Start, Cancel, Discard, Release, Spent, Dismiss>;

}  // namespace mr::detail
