/// Where a shuffle's runs are, in a size that grows with the workers and the reruns, not with the tasks.
#pragma once

#include <mr/detail/task.hpp>

#include <algorithm>
#include <string>
#include <vector>

#include "network/endpoint.hpp"

namespace mr::detail {

/// One life of a worker process. Never 0, and never reused within a session.
using WorkerId = std::uint32_t;

/// Names a shuffle among those of all of a session's jobs.
using ShuffleKey = std::uint64_t;

struct Peer {
  WorkerId id = 0;
  Endpoint endpoint{};
};

/// The runs that one worker wrote, and who serves them: that worker, or one with a copy.
struct Holding {
  Peer holder;
  WorkerId origin = 0;
  std::uint32_t runs = 0;
};

/// Which attempt at each task counts: the first, unless another is listed.
struct CommittedAttempts {
  std::vector<AttemptId> reruns;  ///< Sorted.

  [[nodiscard]] bool contains(const AttemptId& attempt) const {
    const auto rerun = std::lower_bound(reruns.begin(), reruns.end(), AttemptId{attempt.stage, attempt.task, 0});
    const bool is_listed = rerun != reruns.end() && rerun->stage == attempt.stage && rerun->task == attempt.task;
    return attempt.attempt == (is_listed ? rerun->attempt : 0);
  }
};

struct Whereabouts {
  ShuffleKey key = 0;
  std::vector<Holding> holdings{};
  CommittedAttempts committed{};
};

}  // namespace mr::detail
