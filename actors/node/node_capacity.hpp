#pragma once

#include <list>
#include <mutex>

#include "messages.hpp"

namespace mr::actors {

/// Shares a node among its workers. Each keeps the memory that it started with, and the threads are divided anew as
/// workers come and go. Thread-safe.
class NodeCapacity {
 private:
  struct Claim {
    std::uint32_t threads;
    std::uint64_t memory;
  };

 public:
  /// A worker's part, for as long as this lives.
  class Share {
   public:
    /// 0 asks for the default. Throws a `busy` failure if there is no room now, and Error if there never will be.
    Share(NodeCapacity& node, std::uint32_t threads, std::uint64_t memory);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    [[nodiscard]] std::uint32_t threads() const { return claim_->threads; }
    [[nodiscard]] std::uint64_t memory() const { return claim_->memory; }
    /// How many of its threads it may use now.
    [[nodiscard]] std::uint32_t slots() const;

   private:
    NodeCapacity& node_;
    std::list<Claim>::iterator claim_;
  };

  /// By default, a worker gets so much memory that `usual_jobs` of them fit.
  NodeCapacity(std::uint32_t threads, std::uint64_t memory, std::uint32_t usual_jobs = 4)
      : threads_(threads), memory_(memory), usual_jobs_(usual_jobs), free_memory_(memory) {}

  [[nodiscard]] NodeStatus status();

 private:
  const std::uint32_t threads_;
  const std::uint64_t memory_;
  const std::uint32_t usual_jobs_;
  std::mutex mutex_;
  std::uint64_t free_memory_;
  std::list<Claim> claims_;  ///< Those for fewer threads first.
};

}  // namespace mr::actors
