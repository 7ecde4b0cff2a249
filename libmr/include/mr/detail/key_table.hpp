/// An open-addressing hash table from encoded keys to values, with short keys inline.
#pragma once

#include <mr/detail/hash.hpp>
#include <mr/detail/task.hpp>

#include <algorithm>
#include <memory>

namespace mr::detail {

/// A key of under 8 * Words bytes, zero-filled, with its size + 1 in the last byte. With three words, a longer
/// key is held as its address, its hash, and its size under kLongTag. All zeros is no key.
template <std::size_t Words>
struct PackedKey {
  static constexpr std::size_t kInline = 8 * Words - 1;
  static constexpr std::uint64_t kLongTag = std::uint64_t{0xFF} << 56;

  std::array<std::uint64_t, Words> words;

  /// `bytes` is padded. A long key goes on pointing to it.
  [[gnu::always_inline]] static PackedKey of(std::string_view bytes) {
    if constexpr (Words == 3) {
      if (bytes.size() > kInline) [[unlikely]] {
        return {{reinterpret_cast<std::uintptr_t>(bytes.data()), hash_bytes(bytes), kLongTag | bytes.size()}};
      }
    }
    static constexpr std::array<std::uint64_t, 6> kOnesThenZeros{~0ULL, ~0ULL, ~0ULL, 0, 0, 0};
    const char* const mask = reinterpret_cast<const char*>(&kOnesThenZeros[3]) - bytes.size();
    const auto word = [&](std::size_t i) {
      const std::uint64_t tag = i == Words - 1 ? (bytes.size() + 1) << 56 : 0;
      return (load<std::uint64_t>(bytes.data() + 8 * i) & load<std::uint64_t>(mask + 8 * i)) | tag;
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return PackedKey{{word(I)...}}; }
    (std::make_index_sequence<Words>{});
  }

  [[nodiscard]] bool empty() const { return words.back() == 0; }
  [[nodiscard]] bool is_long() const { return Words == 3 && words.back() >= kLongTag; }

  [[nodiscard]] std::string_view bytes() const {
    if (is_long()) return {std::bit_cast<const char*>(words.front()), words.back() ^ kLongTag};
    return {reinterpret_cast<const char*>(words.data()), std::min((words.back() >> 56) - 1, kInline)};
  }

  /// Its high bits are the good ones.
  [[nodiscard, gnu::always_inline]] std::uint64_t hash() const {
    if constexpr (Words == 3) {
      if (is_long()) [[unlikely]]
        return words[1];
    }
    __extension__ using Wide = unsigned __int128;
    const Wide product =
        Wide{words.front() ^ 0x2D358DCCAA6C78A5} * ((Words > 1 ? words[Words / 2] : 0) ^ 0x8BB84B93962EACC9);
    const auto mixed = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    return (Words == 3 ? mixed ^ words.back() : mixed) * 0x9E3779B97F4A7C15;
  }

  [[nodiscard, gnu::always_inline]] bool same_words(const PackedKey& other) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return ((words[I] ^ other.words[I]) | ...) == 0; }
    (std::make_index_sequence<Words>{});
  }

  /// True if both are long and have the same hash and size.
  [[nodiscard]] bool resembles(const PackedKey& other) const {
    return is_long() && words.back() == other.words.back() && words[Words / 2] == other.words[Words / 2];
  }
};

/// The caller keeps the table from filling up: at most kHeadroom insertions may follow `crowded()`.
template <std::size_t Words, class Value>
class KeyTable {
 public:
  using Key = PackedKey<Words>;
  static constexpr std::size_t kHeadroom = 64;

  struct Slot {
    Key key;
    union {
      Value value;  ///< Alive if there is a key.
    };
  };

  explicit KeyTable(Task& task) : task_(task) { allocate(4 * kHeadroom); }
  KeyTable(const KeyTable&) = delete;
  KeyTable& operator=(const KeyTable&) = delete;
  ~KeyTable() { destroy_values(); }

  /// Where the search for a key starts.
  [[nodiscard]] Slot* home(std::uint64_t hash) const { return slots_ + (hash >> shift_); }

  /// The slot of `key`, or the empty one where it belongs.
  [[nodiscard, gnu::always_inline]] Slot& find(const Key& key, std::uint64_t hash) const {
    for (Slot* slot = home(hash);; slot = slot + 1 == end_ ? slots_ : slot + 1) {
      if (slot->key.same_words(key)) [[likely]]
        return *slot;
      if (slot->key.empty() || (key.resembles(slot->key) && key.bytes() == slot->key.bytes())) return *slot;
    }
  }

  void insert(Slot& slot, Key key, Value value) {
    if (key.is_long()) key.words.front() = reinterpret_cast<std::uintptr_t>(keep(key.bytes()));
    std::construct_at(&slot.value, std::move(value));
    slot.key = key;
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool crowded() const { return size_ >= crowded_at_; }
  [[nodiscard]] std::size_t slot_bytes() const { return memory_.size(); }
  [[nodiscard]] std::size_t long_key_bytes() const { return long_key_bytes_; }

  /// Lets the table get fuller instead of growing. False if it already has.
  bool tighten() {
    const std::size_t most = static_cast<std::size_t>(end_ - slots_) / 4 * 3 - kHeadroom / 2;
    return std::exchange(crowded_at_, most) != most;
  }

  /// Doubles the table, which briefly takes three times its slot_bytes.
  void grow() {
    const Buffer old_memory = memory_;
    const std::span<Slot> old_slots(slots_, end_);
    allocate(2 * old_slots.size());
    for (Slot& old : old_slots) {
      if (old.key.empty()) continue;
      Slot& slot = find(old.key, old.key.hash());
      std::construct_at(&slot.value, std::move(old.value));
      slot.key = old.key;
      std::destroy_at(&old.value);
    }
  }

  /// Calls `visit(key bytes, value)` in no particular order.
  template <class Visit>
  void for_each(Visit visit) {
    for (Slot& slot : std::span(slots_, end_)) {
      if (!slot.key.empty()) visit(slot.key.bytes(), slot.value);
    }
  }

  void clear() {
    destroy_values();
    std::memset(memory_.data(), 0, memory_.size());
    size_ = long_key_bytes_ = 0;
    long_keys_.clear();
    unused_ = {};
  }

 private:
  void allocate(std::size_t capacity) {
    memory_ = task_.allocate(capacity * sizeof(Slot));
    std::memset(memory_.data(), 0, memory_.size());
    slots_ = reinterpret_cast<Slot*>(memory_.data());
    end_ = slots_ + capacity;
    shift_ = 64 - std::countr_zero(capacity);
    // While the table fits in cache, collisions cost more than empty slots do.
    constexpr std::size_t kCacheBytes = 512 << 10;
    crowded_at_ = memory_.size() < kCacheBytes ? capacity / 8 : capacity / 2;
  }

  const char* keep(std::string_view bytes) {
    if (unused_.size() < bytes.size()) {
      const std::size_t size = std::max(bytes.size(), std::clamp<std::size_t>(long_key_bytes_ / 8, 4 << 10, 4 << 20));
      unused_ = {long_keys_.emplace_back(task_.allocate(size)).data(), size};
      long_key_bytes_ += size;
    }
    std::memcpy(unused_.data(), bytes.data(), bytes.size());
    return std::exchange(unused_, unused_.subspan(bytes.size())).data();
  }

  void destroy_values() {
    if constexpr (!std::is_trivially_destructible_v<Value>) {
      for_each([](std::string_view /*key*/, Value& value) { std::destroy_at(&value); });
    }
  }

  Task& task_;
  Buffer memory_;
  Slot* slots_ = nullptr;
  Slot* end_ = nullptr;
  int shift_ = 0;
  std::size_t size_ = 0;
  std::size_t crowded_at_ = 0;
  std::vector<Buffer> long_keys_;
  std::span<char> unused_;  ///< The rest of the last of them.
  std::size_t long_key_bytes_ = 0;
};

}  // namespace mr::detail
