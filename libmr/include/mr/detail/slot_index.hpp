#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/bytes.hpp>

#include <algorithm>

namespace mr::detail {

/// An open-addressing index from hashes to entries that lie elsewhere. It always has an empty slot.
template <class Entry>
class SlotIndex {
 public:
  /// An entry's address under 16 bits of its hash, or zero.
  using Slot = std::uint64_t;

  SlotIndex() = default;
  /// `memory` holds a power of two of slots, and at least two.
  explicit SlotIndex(Buffer memory)
      : slots_(reinterpret_cast<Slot*>(memory.data())),
        end_(reinterpret_cast<Slot*>(memory.end())),
        shift_(64 - std::countr_zero(capacity())),
        memory_(std::move(memory)) {
    clear();
  }

  [[nodiscard]] std::size_t capacity() const { return static_cast<std::size_t>(end_ - slots_); }
  [[nodiscard]] std::size_t bytes() const { return memory_.size(); }
  void clear() { std::fill(slots_, end_, 0); }

  /// Where the search for a key starts.
  [[nodiscard]] Slot* home(std::uint64_t hash) const { return slots_ + (hash >> shift_); }

  /// The first slot from `slot` on that is empty or may be the key's.
  [[nodiscard, gnu::always_inline]] Slot* candidate(Slot* slot, std::uint64_t hash) const {
    while (((*slot ^ tag_of(hash)) >> kAddressBits) != 0 && *slot != 0) slot = after(slot);
    return slot;
  }

  /// The slot from `slot` on whose entry `is_wanted`, or the empty one where that belongs.
  template <class IsWanted>
  [[nodiscard, gnu::always_inline]] Slot& find(Slot* slot, std::uint64_t hash, IsWanted is_wanted) const {
    for (; *(slot = candidate(slot, hash)) != 0; slot = after(slot)) {
      if (is_wanted(entry_at(*slot))) [[likely]]
        break;
    }
    return *slot;
  }

  /// For a key that is not there yet.
  void add(Entry* entry, std::uint64_t hash) {
    Slot* slot = home(hash);
    while (*slot != 0) slot = after(slot);
    *slot = slot_for(entry, hash);
  }

  static Slot slot_for(Entry* entry, std::uint64_t hash) {
    return tag_of(hash) | reinterpret_cast<std::uintptr_t>(entry);
  }
  /// Null for an empty slot.
  static Entry* entry_at(Slot slot) { return std::bit_cast<Entry*>(slot & ((Slot{1} << kAddressBits) - 1)); }

 private:
  static constexpr int kAddressBits = 48;

  /// Bits of the hash that do not choose the home in any likely index.
  static Slot tag_of(std::uint64_t hash) { return hash >> 12 << kAddressBits; }
  [[nodiscard]] Slot* after(Slot* slot) const { return slot + 1 == end_ ? slots_ : slot + 1; }

  Slot* slots_ = nullptr;
  Slot* end_ = nullptr;
  int shift_ = 0;
  Buffer memory_;
};

}  // namespace mr::detail
