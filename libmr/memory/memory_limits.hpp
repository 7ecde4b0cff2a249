#pragma once

#include <mr/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace mr::detail {

class RecordTooLong : public Error {
 public:
  using Error::Error;
};

/// How a worker's budget is divided. Half holds stored map output, and each slot has its own part of the rest, so
/// a running task never waits for memory. The exception is a task with a large record: it borrows the store's half,
/// one such task at a time.
struct MemoryLimits {
  MemoryLimits(std::uint64_t total, std::uint32_t threads);

  /// Makes small jobs behave as those do that are far larger than memory.
  void use_tiny_buffers();

  /// Throws RecordTooLong if a line of this size is over `max_record`.
  void check_record(std::size_t size) const;
  /// The same for the bound on a record's encoding, which allows for every byte of a key to be escaped.
  void check_encoded_record(std::size_t bound) const {
    check_record(bound / 2 - std::min<std::size_t>(bound / 2, 512));
  }

  std::size_t budget;
  std::uint32_t slots;  ///< Tasks that run at once: the threads, or fewer if memory is short.
  std::size_t store_bytes;
  std::size_t slot_bytes;
  std::size_t block_bytes;  ///< The size at which a block of a run is closed.
  std::size_t large_record;
  std::size_t max_record;
  std::size_t rank_index_bytes;                   ///< For the coordinator to cut a total order.
  std::size_t table_bytes = store_bytes / 4 * 3;  ///< Of the store, for the tables of broadcast joins.
};

/// What is left of a worker's budget when it has buffers for all others. Throws UsageError if that is less than half.
std::uint64_t budget_beside_connections(std::uint64_t total, std::uint32_t workers);

}  // namespace mr::detail
