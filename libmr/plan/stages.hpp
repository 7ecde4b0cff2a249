/// Cuts a plan into stages at its shuffles.
#pragma once

#include <mr/detail/plan.hpp>

#include <map>

namespace mr::detail {

/// For joins, by node: the side that is broadcast.
using Broadcasts = std::map<NodeId, std::size_t>;

/// A source and every node that its rows reach without a shuffle. One task runs them all on part of the input.
/// After a union, or a join that may be broadcast, a node is in several stages.
struct Stage {
  std::string name;
  std::vector<NodeId> nodes;  ///< The source first, and each node after its inputs.
  std::vector<ShuffleId> reads;
  std::vector<ShuffleId> shuffles;  ///< With those whose place a probe takes.
  std::vector<OutputId> outputs;
  std::vector<NodeId> probes{};  ///< The joins whose other side it looks up in a table.
};

/// The sources whose rows reach an output or a handle. Throws Error if there are none.
std::vector<NodeId> live_sources(const Plan& plan);

/// The stage of each source, if just those joins are broadcast.
std::vector<Stage> stages_of(const Plan& plan, const std::vector<NodeId>& sources, const Broadcasts& broadcasts);

/// The shuffles that have to be complete before the stage can start.
std::vector<ShuffleId> needs_of(const Stage& stage, const Plan& plan, const Broadcasts& broadcasts);

/// Picks the side of each join that will be broadcast if it turns out small enough: that with less input upstream, by
/// `source_bytes`. A join gets none if its stages would then wait for each other, as when both sides have one source.
Broadcasts broadcast_candidates(const Plan& plan, const std::map<NodeId, std::uint64_t>& source_bytes,
                                std::optional<JoinStrategy> forced);

/// Equal for two plans that the same executable built the same way.
std::uint64_t fingerprint(const Plan& plan);

/// What the node reads; for a merge, from left to right. Empty unless it reads files.
std::vector<FileList> file_lists_of(const Node& node);

}  // namespace mr::detail
