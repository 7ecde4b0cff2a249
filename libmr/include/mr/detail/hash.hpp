/// Hashes that never change between runs, hosts or versions.
#pragma once

#include <cstdint>
#include <string_view>

namespace mr::detail {

std::uint64_t hash_bytes(std::string_view bytes);

inline std::uint32_t partition_of_hash(std::uint64_t hash, std::uint32_t partitions) {
  return static_cast<std::uint32_t>(((hash & 0xFFFFFFFF) * partitions) >> 32);
}

/// The default partition of an encoded key.
inline std::uint32_t hash_partition(std::string_view key, std::uint32_t partitions) {
  return partition_of_hash(hash_bytes(key), partitions);
}

}  // namespace mr::detail
