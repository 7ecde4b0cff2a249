#pragma once

#include <span>

#include "sort/key_slice.hpp"

namespace mr::detail {

/// Stands for a record in a padded buffer while it is sorted.
struct SortEntry {
  using Slice = KeySlice<7>;

  static SortEntry of(const char* header) { return {Slice::at(read_record(header), 0), header}; }

  std::uint64_t slice;
  const char* header;
};

/// Sorts by key bytes, keeping ties in order. `spare` is working space for as many entries.
void radix_sort(std::span<SortEntry> entries, SortEntry* spare);

}  // namespace mr::detail
