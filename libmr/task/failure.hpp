#pragma once

#include <functional>
#include <string>

#include "storage/file.hpp"

namespace mr::detail {

/// An exception in a form that a message can carry.
struct Failure {
  enum class Kind { error, usage, transient };

  Kind kind = Kind::error;
  std::string message;
};

/// Throws in one actor what failed in another.
class RelayedFailure : public PlacedError {
 public:
  explicit RelayedFailure(const Failure& failure) : PlacedError(failure.message), kind(failure.kind) {}

  Failure::Kind kind;
};

/// The exception being handled. Unless it names its own place, its message starts with what `place` returns.
Failure current_failure(const std::function<std::string()>& place = {});

}  // namespace mr::detail
