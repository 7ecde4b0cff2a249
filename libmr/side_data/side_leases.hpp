#pragma once

#include "side_data/side_cache.hpp"

namespace mr::detail {

/// The leases of one driver on this host's cache. They end with this object.
class SideLeases {
 public:
  SideLeases(std::string scratch, std::uint64_t cache_size) : scratch_(std::move(scratch)), cache_size_(cache_size) {}
  SideLeases(const SideLeases&) = delete;
  SideLeases& operator=(const SideLeases&) = delete;
  ~SideLeases();

  /// Reads the file at `source` unless the cache has it. Throws Error if a copy cannot be made.
  void lease(const SideFile& file, const std::string& source);
  /// False if the cache does not have it.
  [[nodiscard]] bool lease_cached(const std::string& content);
  /// Ends one lease on each, and trims the cache.
  void release(const std::vector<std::string>& contents);

 private:
  const SideCache& cache();
  void trim();

  std::string scratch_;
  std::uint64_t cache_size_;
  std::optional<SideCache> cache_;  ///< Only once there is side data.
  std::multimap<std::string, File> leases_;
};

}  // namespace mr::detail
