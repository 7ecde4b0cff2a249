/// A run is one sorted batch of map output, by partition and then key, cut into blocks of whole records.
#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/task.hpp>

#include <optional>
#include <vector>

#include "shuffle/whereabouts.hpp"
#include "storage/scratch.hpp"

namespace mr::detail {

/// Runs are merged in this order, which is upstream order.
struct RunId {
  AttemptId attempt;
  std::uint32_t sequence = 0;

  auto operator<=>(const RunId&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct BlockId {
  RunId run;
  std::uint64_t index = 0;  ///< Among all of the shuffle's blocks that the holder has.

  auto operator<=>(const BlockId&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// CRC-64 of a block's records. It goes on from that of the block before, so the last one covers the whole run.
struct Checksum {
  std::uint64_t seed = 0;
  std::uint64_t value = 0;

  [[nodiscard]] bool is_set() const { return (seed | value) != 0; }
};

struct Block {
  std::uint32_t partition = 0;
  std::uint32_t records = 0;
  std::uint32_t size = 0;  ///< Of its records.
  Checksum checksum{};     ///< Set before they leave the process.
  std::optional<ScratchRange> spill{};
  /// The records, in LZ4 if that is fewer than `size` bytes. A spilled block has none until it is read back.
  Buffer bytes{};

  [[nodiscard]] std::uint64_t stored_size() const { return spill ? spill->size : size; }
};

/// Only the shuffle actor can evict from the store, so a run that a task keeps to itself goes straight to scratch.
enum class RunHome { store, scratch };

/// The blocks of a run that one reducer reads.
struct RunSlice {
  RunId run;
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint32_t largest_block = 0;
  WorkerId holder = 0;
};

/// The start of one block or of several, as the coordinator sees it when it cuts a total order.
struct Fence {
  /// No key of the run before it is greater, and none after it is less. A first fence may have none.
  std::optional<std::string> key;
  std::uint64_t records = 0;
  std::uint32_t blocks = 0;
  std::uint32_t largest_block = 0;
};

/// Summed over records, it tells whether two sets of them are the same.
inline std::uint64_t digest_of(const Record& record) { return hash_bytes({record.data, record.end()}); }

struct HotKey {
  std::uint64_t hash = 0;
  std::uint32_t partition = 0;
  std::uint64_t records = 0;  ///< An estimate.
  std::string text;
};

/// What the coordinator learns of a run, or of several that have no fences.
struct RunSummary {
  std::uint64_t bytes = 0;
  std::vector<Fence> fences{};  ///< If partitions are cut by rank.
  std::uint64_t digest = 0;     ///< If the shuffle needs one.
  std::uint64_t records = 0;
  std::uint32_t largest_block = 0;
  std::uint64_t checksum = 0;  ///< On workers, of all its records and their partitions: a rerun has to match it.
  std::uint64_t first_block = 0;
  std::uint32_t count = 1;
};

}  // namespace mr::detail
