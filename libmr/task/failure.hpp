#pragma once

#include <functional>
#include <string>

#include "shuffle/whereabouts.hpp"
#include "storage/file.hpp"

namespace mr::detail {

/// An exception in a form that a message can carry.
struct Failure {
  enum class Kind {
    error,
    usage,
    transient,    ///< Worth another attempt.
    storage,      ///< Of this worker's disk, mounts or way to a store.
    unreachable,  ///< The culprit did not deliver its runs.
    damaged,      ///< The culprit's copy of a block is not what was written.
    busy,         ///< A node has no room for a worker until another job ends.
  };

  Kind kind = Kind::error;
  std::string message;
  WorkerId culprit = 0;
};

/// Throws in one actor what failed in another.
class RelayedFailure : public PlacedError {
 public:
  explicit RelayedFailure(const Failure& failure)
      : PlacedError(failure.message), kind(failure.kind), culprit(failure.culprit) {}

  Failure::Kind kind;
  WorkerId culprit;
};

/// The exception being handled. Unless it names its own place, its message starts with what `place` returns.
Failure current_failure(const std::function<std::string()>& place = {});

}  // namespace mr::detail
