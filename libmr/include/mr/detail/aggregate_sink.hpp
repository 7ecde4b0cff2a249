#pragma once

#include <mr/detail/folds.hpp>
#include <mr/detail/key_table.hpp>
#include <mr/detail/ownership.hpp>
#include <mr/detail/sinks.hpp>

namespace mr::detail {

/// Folds values by key in a hash table on their way into a shuffle. Each key's partials leave in the order of
/// their values. Probes are put off until a batch of them has been prefetched.
template <class K, class V, class Fold>
class AggregateSink {
 public:
  AggregateSink(Task& task, ShuffleId shuffle, const Fold& fold, RowPartitioner<K, V> partitioner)
      : task_(task),
        batch_(task.shuffle_writer(shuffle)),
        partitioner_(std::move(partitioner)),
        fold_(fold),
        table_(task, task.table_bytes() / 16),
        key_space_(task.allocate(kKeySpace)) {
    if (!batch_.may_combine()) stop_folding(std::numeric_limits<std::uint64_t>::max());
  }

  [[gnu::always_inline]] void add(const std::pair<K, V>& row) {
    const auto& [key, value] = row;
    if (encoded_bound<Role::key>(key) >= key_limit_) [[unlikely]]
      return pass_through(key, value);
    if constexpr (kDeferrable) {
      if (outlives_call(value)) [[likely]]
        return defer(pack(key, value), value);
      // Earlier values go first. Folding them may stop the folding.
      settle();
      if (key_limit_ == 0) return pass_through(key, value);
    }
    const Key packed = pack(key, value);
    fold_in(table_.index().home(packed.hash()), packed, packed.hash(), value);
    after_folding(1);
  }

  void settle() {
    if constexpr (kDeferrable) {
      const std::span<Probe> probes(probes_.data(), std::exchange(next_probe_, probes_.data()));
      if (table_.bytes() > kCacheBytes) prefetch_entries(probes);
      const Probe* probe = probes.data();
      try {
        for (; probe != probes.data() + probes.size(); ++probe)
          fold_in(probe->slot, probe->key, probe->hash, probe->value);
      } catch (...) {
        blame(*probe);
        throw;
      }
      after_folding(probes.size());
    }
  }

  void close() {
    settle();
    write_table();
    task_.count_output(folded_ + passed_, bytes_);
    task_.count(Builtin::COMBINE_INPUT_RECORDS, folded_);
    task_.count(Builtin::COMBINE_OUTPUT_RECORDS, partials_);
  }

 private:
  using Partial = typename Fold::Partial;
  /// With a user's partitioner, a key in the table ends in its partition, so that values meet only within one.
  static constexpr std::size_t kPartitionBytes = 3;
  static constexpr std::size_t kWords =
      kTraits<K>.fixed ? std::min<std::size_t>((kTraits<K>.size + kPartitionBytes) / 8 + 1, 3) : 3;
  using Held = Kept<Partial>;
  using Table = KeyTable<kWords, Held>;
  using Key = typename Table::Key;

  static constexpr bool kDeferrable = sizeof(V) <= 256 && std::is_trivially_destructible_v<V> &&
                                      std::is_default_constructible_v<V> && std::is_copy_assignable_v<V>;
  static constexpr std::size_t kKeySpace = 32 << 10;
  /// Longer keys are not worth keeping.
  static constexpr std::size_t kKeyLimit = kKeySpace / 4;
  static constexpr std::size_t kCacheBytes = 768 << 10;

  struct Probe {
    Key key;
    std::uint64_t hash;
    typename Table::Slot* slot;  ///< How far the search has got.
    std::size_t row;
    std::conditional_t<kDeferrable, V, Nothing> value;
  };

  /// Counts a record and packs its key, which is valid until the waiting probes are done.
  [[gnu::always_inline]] Key pack(const K& key, const V& value) {
    bytes_ += encoded_bound<Role::value>(value);
    if constexpr (std::same_as<K, std::string_view>) {
      if (is_input(key.data()) && !partitioner_) [[likely]] {
        bytes_ += key.size();
        return Key::of({as_input(key.data()), key.size()});
      }
    }
    char* const start = key_space_.data() + key_space_used_;
    std::string_view bytes(start, encode<Role::key>(start, key));
    bytes_ += bytes.size();
    if (partitioner_) [[unlikely]] {
      store(start + bytes.size(), partitioner_(key, value, batch_.partitions()));
      bytes = {start, bytes.size() + kPartitionBytes};
    }
    if (bytes.size() > Key::kInline) key_space_used_ += bytes.size();
    return Key::of(bytes);
  }

  [[gnu::always_inline]] void defer(const Key& key, const V& value) {
    const std::uint64_t hash = key.hash();
    prefetch(table_.index().home(hash));
    *next_probe_++ = {key, hash, table_.index().home(hash), task_.row, value};
    if (next_probe_ == probes_.data() + probes_.size() || (key.is_long() && key_space_used_ > kKeySpace - kKeyLimit))
      settle();
  }

  /// The reader has moved on since the probe's row.
  void blame(const Probe& probe) {
    task_.row = probe.row;
    if (!task_.place().file.empty() && !task_.earlier_row) return;
    std::string_view key = probe.key.bytes();
    key.remove_suffix(partitioner_ ? kPartitionBytes : 0);
    DecodedText text;
    task_.failed_at = "key " + describe(decode<Role::key, K>(key, text));
  }

  void prefetch_entries(std::span<Probe> probes) const {
    for (Probe& probe : probes) {
      probe.slot = table_.index().candidate(probe.slot, probe.hash);
      const auto entry = std::bit_cast<std::uintptr_t>(Table::Index::entry_at(*probe.slot));
      prefetch(std::bit_cast<const char*>(entry));
      constexpr std::size_t kEntryBytes = sizeof(typename Table::Entry);
      if constexpr (64 % kEntryBytes != 0) prefetch(std::bit_cast<const char*>(entry + kEntryBytes - 1));
    }
    if (!kIsInstance<Partial, std::vector> && !table_.has_long_keys()) return;
    for (const Probe& probe : probes) {
      if (*probe.slot != 0) prefetch_what_it_points_to(*Table::Index::entry_at(*probe.slot), probe.key);
    }
  }

  static void prefetch_what_it_points_to(const typename Table::Entry& entry, const Key& wanted) {
    if constexpr (kIsInstance<Partial, std::vector> && !std::same_as<Partial, std::vector<bool>>) {
      if (!entry.value.value.empty()) prefetch(&entry.value.value.back());
    }
    if (!wanted.resembles(entry.key)) return;
    const std::string_view key = entry.key.bytes();
    for (const std::size_t at : {std::size_t{0}, key.size() / 2, key.size() - 1}) prefetch(key.data() + at);
  }

  [[gnu::always_inline]] void fold_in(typename Table::Slot* from, const Key& key, std::uint64_t hash, const V& value) {
    typename Table::Slot& slot = table_.find(from, key, hash);
    if (slot == 0) [[unlikely]] {
      heap_bytes_ += heap_bytes(table_.insert(slot, key, hash, Held(fold_.start(value))).value.value);
      return;
    }
    Held& held = Table::Index::entry_at(slot)->value;
    const Added added = fold_.add(held.value, value);
    if (added == Added::no_change) return;
    if (added == Added::no_room) [[unlikely]] {
      write_partial(key.bytes(), held.value);
      held.value = fold_.start(value);
    }
    held.keep();
    // A guess at how much a collection grows; it is measured when the guesses reach the limit.
    if constexpr (!kTraits<Partial>.fixed && !std::is_trivially_destructible_v<Held>)
      heap_bytes_ += 64 + 2 * (sizeof(V) + heap_bytes(value));
  }

  void after_folding(std::size_t count) {
    folded_ += count;
    key_space_used_ = 0;
    if (table_.crowded() || bytes_held() > memory_limit_) [[unlikely]]
      make_room();
  }

  [[nodiscard]] std::size_t bytes_held() const { return table_.bytes() + heap_bytes_; }

  [[gnu::noinline]] void make_room() {
    const std::size_t growth = table_.crowded() ? table_.index().bytes() : 0;
    bool full = bytes_held() + growth > memory_limit_;
    if (full && heap_bytes_ != 0) {
      heap_bytes_ = 0;
      table_.for_each([this](std::string_view /*key*/, Held& kept) { heap_bytes_ += heap_bytes(kept.value); });
      // Unless this frees half of what the values may take, measuring would soon be due again.
      full = bytes_held() + heap_bytes_ + growth > memory_limit_;
    }
    const std::uint64_t rows = folded_ - folded_before_table_;
    const std::uint64_t repeats = rows - table_.size();
    constexpr std::size_t kEnoughToJudge = 1 << 18;
    const bool distinct = full ? repeats < rows / 4 : table_.size() >= kEnoughToJudge && repeats < rows / 100;
    if (!full && !distinct) return growth != 0 ? table_.grow() : void();
    write_table();
    table_.clear();
    heap_bytes_ = 0;
    folded_before_table_ = folded_;
    // See much later whether the keys have changed.
    if (distinct) stop_folding(passed_ + 16 * rows);
  }

  void stop_folding(std::uint64_t until_passed) {
    key_limit_ = 0;
    fold_again_at_ = until_passed;
  }

  [[gnu::noinline]] void pass_through(const K& key, const V& value) {
    const auto partition = partitioner_ ? std::optional(partitioner_(key, value, batch_.partitions())) : std::nullopt;
    bytes_ += add_record(batch_, key, fold_.start(value), partition).key_size + encoded_bound<Role::value>(value);
    if (++passed_ >= fold_again_at_) key_limit_ = kKeyLimit;
  }

  void write_table() {
    table_.for_each([this](std::string_view key, const Held& kept) { write_partial(key, kept.value); });
  }

  void write_partial(std::string_view key, const Partial& partial) {
    std::optional<std::uint32_t> partition;
    if (partitioner_) {
      key = key.substr(0, key.size() - kPartitionBytes);
      std::memcpy(&partition.emplace(0), key.data() + key.size(), kPartitionBytes);
    }
    const auto write = [&](const Partial& piece) {
      add_record(batch_, key, piece, partition);
      ++partials_;
    };
    if constexpr (requires { Fold::cut(partial, write); }) {
      Fold::cut(partial, write);
    } else {
      write(partial);
    }
  }

  Task& task_;
  BatchWriter& batch_;
  RowPartitioner<K, V> partitioner_;
  Fold fold_;
  Table table_;
  std::size_t memory_limit_ = task_.table_bytes();
  std::size_t heap_bytes_ = 0;
  std::size_t key_limit_ = kKeyLimit;  ///< Zero while folding does not pay.

  std::array<Probe, Table::kHeadroom> probes_{};
  Probe* next_probe_ = probes_.data();
  Buffer key_space_;  ///< Holds the long keys of waiting probes.
  std::size_t key_space_used_ = 0;

  std::uint64_t folded_ = 0;
  std::uint64_t folded_before_table_ = 0;
  std::uint64_t passed_ = 0;
  std::uint64_t fold_again_at_ = 0;
  std::uint64_t partials_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace mr::detail
