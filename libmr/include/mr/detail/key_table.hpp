#pragma once

#include <mr/detail/packed_key.hpp>
#include <mr/detail/slot_index.hpp>
#include <mr/detail/task.hpp>

#include <memory>

namespace mr::detail {

/// A hash table from encoded keys to values. Entries lie side by side in the order of their arrival, so frequent
/// keys share pages and nothing moves as the table grows. An open-addressing index points to them.
/// The caller keeps that from filling up: at most kHeadroom insertions may follow `crowded()`.
template <std::size_t Words, class Value>
class KeyTable {
 public:
  using Key = PackedKey<Words>;
  static constexpr std::size_t kHeadroom = 256;

  struct Entry {
    Key key;
    Value value;
  };

  using Index = SlotIndex<Entry>;
  using Slot = typename Index::Slot;

  /// It grows by no more than `step_bytes` at a time, apart from its index.
  KeyTable(Task& task, std::size_t step_bytes) : task_(task), step_bytes_(step_bytes) { make_index(2 * kHeadroom); }
  KeyTable(const KeyTable&) = delete;
  KeyTable& operator=(const KeyTable&) = delete;
  ~KeyTable() { destroy_entries(); }

  [[nodiscard]] const Index& index() const { return index_; }

  /// The slot of `key`, or the empty one where it belongs, searching from `slot` on.
  [[nodiscard, gnu::always_inline]] Slot& find(Slot* slot, const Key& key, std::uint64_t hash) const {
    return index_.find(slot, hash, [&key](const Entry* entry) {
      return entry->key.same_words(key) || (key.resembles(entry->key) && key.bytes() == entry->key.bytes());
    });
  }

  Entry& insert(Slot& slot, Key key, std::uint64_t hash, Value value) {
    if (key.is_long()) key.words.front() = reinterpret_cast<std::uintptr_t>(keep(key.bytes()));
    if (chunks_.empty() || chunks_.back().size() == chunk_capacity_) {
      const std::span<char> room = allocate(sizeof(Entry));
      chunk_capacity_ = room.size() / sizeof(Entry);
      chunks_.emplace_back(reinterpret_cast<Entry*>(room.data()), 0);
    }
    std::span<Entry>& chunk = chunks_.back();
    Entry* const entry = new (chunk.data() + chunk.size()) Entry{key, std::move(value)};
    chunk = {chunk.data(), chunk.size() + 1};
    slot = Index::slot_for(entry, hash);
    ++size_;
    return *entry;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool crowded() const { return size_ >= crowded_at_; }

  [[nodiscard]] std::size_t bytes() const { return index_.bytes() + buffer_bytes_; }
  [[nodiscard]] bool has_long_keys() const { return key_room_.data() != nullptr; }

  /// Doubles the index.
  void grow() {
    make_index(2 * index_.capacity());
    for (const std::span<Entry> chunk : chunks_) {
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        constexpr std::size_t kAhead = 24;
        if (i + kAhead < chunk.size()) prefetch(index_.home(chunk[i + kAhead].key.hash()));
        index_.add(&chunk[i], chunk[i].key.hash());
      }
    }
  }

  /// Calls `visit(key bytes, value)` in the order of insertion.
  template <class Visit>
  void for_each(Visit visit) {
    for (const std::span<Entry> chunk : chunks_) {
      for (Entry& entry : chunk) visit(entry.key.bytes(), entry.value);
    }
  }

  void clear() {
    destroy_entries();
    index_.clear();
    size_ = buffer_bytes_ = 0;
    chunks_.clear();
    buffers_.clear();
    key_room_ = {};
  }

 private:
  void make_index(std::size_t capacity) {
    index_ = {};
    index_ = Index(task_.allocate(capacity * sizeof(Slot)));
    // While the index fits in cache, collisions cost more than empty slots do.
    constexpr std::size_t kCacheBytes = 512 << 10;
    crowded_at_ = index_.bytes() < kCacheBytes ? capacity / 8 : capacity / 2;
  }

  std::span<char> allocate(std::size_t least) {
    constexpr std::size_t kHugePage = (2 << 20) - kPadding;
    const std::size_t size =
        std::max(least, std::min({std::max<std::size_t>(2 * buffer_bytes_, 4 << 10), step_bytes_, kHugePage}));
    buffer_bytes_ += size;
    return {buffers_.emplace_back(task_.allocate(size)).data(), size};
  }

  const char* keep(std::string_view bytes) {
    if (key_room_.size() < bytes.size()) key_room_ = allocate(bytes.size());
    std::memcpy(key_room_.data(), bytes.data(), bytes.size());
    return std::exchange(key_room_, key_room_.subspan(bytes.size())).data();
  }

  void destroy_entries() {
    for (const std::span<Entry> chunk : chunks_) std::destroy(chunk.begin(), chunk.end());
  }

  Index index_;
  std::size_t size_ = 0;
  std::size_t crowded_at_ = 0;

  Task& task_;
  std::size_t step_bytes_;

  std::vector<Buffer> buffers_;  ///< Of entries and of long keys.
  std::size_t buffer_bytes_ = 0;
  std::vector<std::span<Entry>> chunks_;
  std::size_t chunk_capacity_ = 0;  ///< Of the last.
  std::span<char> key_room_;
};

}  // namespace mr::detail
