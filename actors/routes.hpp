#pragma once

#include <map>
#include <mutex>

#include "runtime.hpp"

namespace mr::actors {

/// How a process reaches the shuffle actor of any worker. That of another process has a fetcher here, an actor that
/// dials it on first use and passes on RunQuery and Fetch. Thread-safe.
class Routes {
 public:
  /// `network` may be null if there is no other worker.
  Routes(const Network* network, MemoryPool& pool) : network_(network), pool_(pool) {}

  void add_own(WorkerId worker, Address shuffle) { routes_.emplace(worker, std::move(shuffle)); }
  [[nodiscard]] Address to(const Self& self, const Peer& peer);
  /// Ends every actor that it leads to.
  void stop(const Self& self);

 private:
  const Network* network_;
  MemoryPool& pool_;
  std::mutex mutex_;
  std::map<WorkerId, Address> routes_;
};

}  // namespace mr::actors
