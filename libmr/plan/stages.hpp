/// Cuts a plan into stages at its shuffles.
#pragma once

#include <mr/detail/plan.hpp>

namespace mr::detail {

/// A source and every node that its rows reach without a shuffle. One task runs them all on part of the input.
struct Stage {
  std::string name;
  std::vector<NodeId> nodes;       ///< The source first, and each node after its input.
  std::optional<ShuffleId> reads;  ///< Unset if the source is files.
  std::vector<ShuffleId> shuffles;
  std::vector<OutputId> outputs;
};

/// The stages that lead to an output, each after those whose shuffles it reads. Throws Error if there are none.
std::vector<Stage> stages_of(const Plan& plan);

/// Equal for two plans that the same executable built the same way.
std::uint64_t fingerprint(const Plan& plan);

}  // namespace mr::detail
