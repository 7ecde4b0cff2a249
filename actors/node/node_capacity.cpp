#include "node/node_capacity.hpp"

#include <fmt/core.h>

namespace mr::actors {

NodeCapacity::Share::Share(NodeCapacity& node, std::uint32_t threads, std::uint64_t memory) : node_(node) {
  const Claim claim{
      threads == 0 ? node.threads_ : std::min(threads, node.threads_),
      std::max(memory == 0 ? node.memory_ / std::min(node.threads_, node.usual_jobs_) : memory, Options::kMinMemory)};
  if (claim.memory > node.memory_)
    throw Error(
        fmt::format("it has {}M of memory for all jobs.\nLower --memory, which is for each node.", node.memory_ >> 20));
  const std::scoped_lock lock(node.mutex_);
  if (claim.memory > node.free_memory_ || node.claims_.size() == node.threads_)
    throw RelayedFailure({Failure::Kind::busy, "it is busy with other jobs."});
  node.free_memory_ -= claim.memory;
  claim_ = node.claims_.insert(
      std::ranges::find_if(node.claims_, [&](const Claim& other) { return other.threads > claim.threads; }), claim);
}

NodeCapacity::Share::~Share() {
  const std::scoped_lock lock(node_.mutex_);
  node_.free_memory_ += claim_->memory;
  node_.claims_.erase(claim_);
}

/// Equal parts, with what one does not want going to the others.
std::uint32_t NodeCapacity::Share::slots() const {
  const std::scoped_lock lock(node_.mutex_);
  std::uint32_t threads_left = node_.threads_;
  auto claims_left = static_cast<std::uint32_t>(node_.claims_.size());
  for (auto claim = node_.claims_.begin();; ++claim) {
    const std::uint32_t slots = std::min(claim->threads, threads_left / claims_left--);
    if (claim == claim_) return slots;
    threads_left -= slots;
  }
}

NodeStatus NodeCapacity::status() {
  const std::scoped_lock lock(mutex_);
  return {static_cast<std::uint32_t>(claims_.size()), threads_, memory_, free_memory_};
}

}  // namespace mr::actors
