#pragma once

#include <string>

namespace mr::detail {

/// One end's identity, and whom it trusts, in PEM.
struct Credentials {
  std::string authority;
  std::string certificate;
  std::string key;
};

/// A node's certificate can only serve and a driver's can only dial, so a node's key starts no job.
enum class ClusterRole { node, driver };

/// A new key that only a session's own processes get, and that trusts only itself.
Credentials throw_away_credentials();

/// Writes those of both roles, under a new authority whose key is not kept. Throws Error if there are some already.
void create_cluster_credentials(const std::string& directory);

/// Throws UsageError if a file is missing, or others can read the key.
Credentials load_credentials(const std::string& directory, ClusterRole role);

}  // namespace mr::detail
