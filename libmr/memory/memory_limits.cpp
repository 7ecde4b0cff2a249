#include "memory/memory_limits.hpp"

#include <fmt/core.h>
#include <mr/error.hpp>

#include <algorithm>

namespace mr::detail {
namespace {

constexpr std::size_t kKiB = 1 << 10;
constexpr std::size_t kMiB = 1 << 20;
constexpr std::size_t kLargestRecord = 1024 * kMiB;

/// Beside its share, a slot has buffers for input and output. Those of a few fit in the allowance.
constexpr std::size_t kIoBytes = kMiB;
constexpr std::uint32_t kSlotsInAllowance = 8;

std::uint32_t slots_within(std::size_t budget, std::uint32_t threads) {
  return static_cast<std::uint32_t>(
      std::min<std::size_t>(threads, std::max<std::size_t>(kSlotsInAllowance, budget / (32 * kIoBytes))));
}

std::size_t index_share(std::size_t budget) { return budget / 64; }

}  // namespace

MemoryLimits::MemoryLimits(std::uint64_t total, std::uint32_t threads)
    : budget(total),
      slots(slots_within(total, threads)),
      store_bytes(total / 2),
      slot_bytes(
          (total / 2 - index_share(total) - (std::max(slots, kSlotsInAllowance) - kSlotsInAllowance) * kIoBytes) /
          slots),
      block_bytes(std::clamp(slot_bytes / 64, 16 * kKiB, 256 * kKiB)),
      large_record(std::max(slot_bytes / 8, 64 * kKiB)),
      max_record(std::min(total / 8, kLargestRecord)),
      rank_index_bytes(12 * kMiB + index_share(total)) {}

std::uint64_t budget_beside_connections(std::uint64_t total, std::uint32_t workers) {
  constexpr std::uint32_t kInAllowance = 12;
  const std::uint64_t taken = (std::max(workers, kInAllowance) - kInAllowance) * (kMiB + kMiB / 2);
  if (taken <= total / 2) return total - taken;
  throw UsageError(fmt::format("the connections among {} workers need a --memory of at least {}M for each.", workers,
                               2 * taken / kMiB));
}

void MemoryLimits::use_tiny_buffers() {
  store_bytes = 0;
  slot_bytes = 512;
  block_bytes = 64;
}

void MemoryLimits::check_record(std::size_t size) const {
  if (size <= max_record) return;
  throw RecordTooLong(fmt::format("the record is longer than the limit of {} bytes, {}", max_record,
                                  max_record < kLargestRecord
                                      ? "an eighth of --memory.\nRaise --memory, or check that the input has line ends."
                                      : "the most that any --memory allows."));
}

}  // namespace mr::detail
