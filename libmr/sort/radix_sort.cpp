// Most significant digit first. A digit is made of only those bits in which a range's slices differ, so text, whose
// bytes use few of theirs, and keys with a common start need no more passes than random numbers do.
#include "sort/radix_sort.hpp"

#include <array>
#include <vector>

namespace mr::detail {
namespace {

constexpr std::size_t kRadixBytes = 7;
constexpr std::size_t kInsertionLimit = 24;
constexpr int kMaxDigitBits = 12;

/// The highest set bits of a mask, gathered from up to three stretches.
class Digit {
 public:
  Digit(std::uint64_t varying, int wanted_bits) {
    for (std::size_t i = 0; i < kStretches && varying != 0 && bits_ < wanted_bits; ++i) {
      const int top = std::countl_zero(varying);
      const int width = std::min(std::countl_one(varying << top), wanted_bits - bits_);
      for (std::size_t earlier = 0; earlier < i; ++earlier) {
        shifts_[earlier] -= width;
        masks_[earlier] <<= width;
      }
      shifts_[i] = 64 - top - width;
      masks_[i] = (std::uint64_t{1} << width) - 1;
      varying &= ~(masks_[i] << shifts_[i]);
      bits_ += width;
    }
  }

  [[nodiscard]] std::size_t values() const { return std::size_t{1} << bits_; }

  std::size_t operator()(std::uint64_t slice) const {
    return ((slice >> shifts_[0]) & masks_[0]) | ((slice >> shifts_[1]) & masks_[1]) |
           ((slice >> shifts_[2]) & masks_[2]);
  }

 private:
  static constexpr std::size_t kStretches = 3;

  std::array<int, kStretches> shifts_{};
  std::array<std::uint64_t, kStretches> masks_{};
  int bits_ = 0;
};

class RadixSorter {
 public:
  RadixSorter(SortEntry* entries, SortEntry* spare) : entries_(entries), spare_(spare) {}

  void sort(std::size_t count) {
    pending_.push_back({0, count, 0, false, false});
    while (!pending_.empty()) {
      Range range = pending_.back();
      pending_.pop_back();
      if (range.exhausted) go_deeper(range);
      range.end - range.begin <= kInsertionLimit ? finish(range) : distribute(range);
    }
  }

 private:
  /// Entries whose keys agree in their first `depth` bytes.
  struct Range {
    std::size_t begin;
    std::size_t end;
    std::size_t depth;
    bool in_spare;
    bool exhausted;  ///< Their slices are all equal too, and go on.
  };

  [[nodiscard]] std::span<SortEntry> entries_of(const Range& range) const {
    return {(range.in_spare ? spare_ : entries_) + range.begin, range.end - range.begin};
  }

  /// Loads the next slices; if those are all equal again, skips everything that the keys have in common.
  void go_deeper(Range& range) const {
    const std::span<SortEntry> entries = entries_of(range);
    range.depth += kRadixBytes;
    if (load_slices(entries, range.depth) || !SortEntry::Slice::goes_on(entries[0].slice)) return;
    const Record first = read_record(entries[0].header);
    std::size_t common = first.key_size;
    for (const SortEntry& entry : entries.subspan(1)) {
      const Record other = read_record(entry.header);
      common = common_prefix(first.data, other.data, range.depth, std::min<std::size_t>(common, other.key_size));
    }
    range.depth = common;
    load_slices(entries, range.depth);
  }

  /// True if any differ.
  static bool load_slices(std::span<SortEntry> entries, std::size_t depth) {
    constexpr std::size_t kAhead = 16;
    std::uint64_t varying = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + kAhead < entries.size()) prefetch_key(entries[i + kAhead], depth);
      entries[i].slice = SortEntry::Slice::at(read_record(entries[i].header), depth);
      varying |= entries[i].slice ^ entries[0].slice;
    }
    return varying != 0;
  }

  static void prefetch_key(const SortEntry& entry, std::size_t depth) {
    prefetch(entry.header);
    prefetch(entry.header + depth + kLongHeader);
  }

  void distribute(const Range& range) {
    const std::span<const SortEntry> from = entries_of(range);
    std::uint64_t varying = 0;
    for (const SortEntry& entry : from) varying |= entry.slice ^ from[0].slice;
    if (varying == 0 && SortEntry::Slice::goes_on(from[0].slice))
      return pending_.push_back({range.begin, range.end, range.depth, range.in_spare, true});
    if (varying == 0) return finish(range);

    const Digit digit(varying, std::min(static_cast<int>(std::bit_width(from.size())), kMaxDigitBits));
    const std::span<std::uint32_t> ends(bucket_ends_.data(), digit.values());
    std::fill(ends.begin(), ends.end(), 0);
    for (const SortEntry& entry : from) ++ends[digit(entry.slice)];
    std::uint32_t total = 0;
    std::uint32_t any_size = 0;
    for (std::uint32_t& end : ends) {
      any_size = std::max(any_size, end);
      total += std::exchange(end, total);
    }
    Range next{range.begin, range.end, range.depth, !range.in_spare, false};
    SortEntry* const to = entries_of(next).data();
    for (const SortEntry& entry : from) to[ends[digit(entry.slice)]++] = entry;

    // Neighbouring small buckets are finished together: no entry has far to move.
    std::size_t bucket = range.begin;
    for (std::size_t i = 0; any_size > kInsertionLimit && i < ends.size(); ++i) {
      const std::size_t end = range.begin + ends[i];
      if (end - bucket > kInsertionLimit) {
        finish({next.begin, bucket, next.depth, next.in_spare, false});
        pending_.push_back({bucket, end, next.depth, next.in_spare, false});
        next.begin = end;
      }
      bucket = end;
    }
    finish(next);
  }

  /// Sorts a small or nearly sorted range by slice into its final place, and queues the ties that go on.
  void finish(const Range& range) {
    const std::span<const SortEntry> from = entries_of(range);
    SortEntry* const to = entries_ + range.begin;
    bool any_tie = false;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const SortEntry entry = from[i];
      std::size_t at = i;
      for (; at > 0 && to[at - 1].slice > entry.slice; --at) to[at] = to[at - 1];
      to[at] = entry;
      any_tie |= at > 0 && to[at - 1].slice == entry.slice;
    }
    for (std::size_t first = 0, end = 1; any_tie && first < from.size(); first = end++) {
      while (end < from.size() && to[end].slice == to[first].slice) ++end;
      if (end - first == 1 || !SortEntry::Slice::goes_on(to[first].slice)) continue;
      for (std::size_t i = first; i < std::min(end, first + kInsertionLimit); ++i)
        prefetch_key(to[i], range.depth + kRadixBytes);
      pending_.push_back({range.begin + first, range.begin + end, range.depth, false, true});
    }
  }

  SortEntry* entries_;
  SortEntry* spare_;
  std::vector<Range> pending_;
  std::array<std::uint32_t, 1 << kMaxDigitBits> bucket_ends_;
};

}  // namespace

void radix_sort(std::span<SortEntry> entries, SortEntry* spare) {
  RadixSorter(entries.data(), spare).sort(entries.size());
}

}  // namespace mr::detail
