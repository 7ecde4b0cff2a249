#pragma once

#include <mr/detail/record.hpp>

#include <algorithm>

namespace mr::detail {

/// `Width` bytes of a key as one number that orders as they do: the bytes, zero-filled, and below them a byte that
/// says how many there are, or Width + 1 if the key goes on. Equal slices that do not go on mean equal keys.
template <std::size_t Width>
struct KeySlice {
  static std::uint64_t at(const Record& record, std::size_t depth) {
    const std::size_t left = record.key_size - depth;
    const std::uint64_t bytes = swap_bytes(load<std::uint64_t>(record.data + depth));
    const std::uint64_t kept = bytes & ~(~std::uint64_t{0} >> (8 * std::min(left, Width)));
    return kept >> (8 * (7 - Width)) | std::min(left, Width + 1);
  }

  static bool goes_on(std::uint64_t slice) { return (slice & 0xFF) > Width; }
};

}  // namespace mr::detail
