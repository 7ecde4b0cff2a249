#include "join/broadcast_table.hpp"

#include <mr/detail/sinks.hpp>

#include <deque>

#include "memory/memory_pool.hpp"

namespace mr::detail {

/// Fills buffers one after another, and leaves a jump at the end of each.
class BroadcastTable::Writer final : public ByteSink {
 public:
  Writer(std::vector<Buffer>& buffers, const Allocate& allocate) : buffers_(buffers), allocate_(allocate) {}

  /// Returns the address of the mark, which its record directly follows.
  template <class K, class V>
  char* add(char mark, const K& key, const V& value) {
    char* const start =
        reserve(1 + kLongHeader + encoded_bound<Role::key>(key) + encoded_bound<Role::value>(value) + 1);
    put(mark);
    append_record(*this, key, value);
    return start;
  }

 private:
  void make_room(std::size_t size) override {
    constexpr std::size_t kJumpBytes = 1 + sizeof(char*);
    const std::size_t usual = std::clamp<std::size_t>(allocated_ / 16, 1 << 10, MemoryPool::kHugePageBuffer);
    const Buffer& buffer = buffers_.emplace_back(
        allocate_(std::max(usual >= (1 << 20) ? MemoryPool::kHugePageBuffer : usual, size + 1 + kJumpBytes)));
    allocated_ += buffer.size();
    if (cursor_ != nullptr) store(store(cursor_, kJump), buffer.data());
    cursor_ = buffer.data();
    limit_ = buffer.end() - kJumpBytes;
  }

  std::vector<Buffer>& buffers_;
  const Allocate& allocate_;
  std::size_t allocated_ = 0;
};

void BroadcastTable::build(std::uint32_t first, const std::function<std::unique_ptr<RecordStream>(std::uint32_t)>& open,
                           const Allocate& allocate, Pulse& pulse) {
  // The first round passes over what others are building, and the second waits for it.
  for (const bool wait : {false, true}) {
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
      const auto number = static_cast<std::uint32_t>((first + i) % partitions_.size());
      Partition& partition = partitions_[number];
      std::unique_lock lock(partition.mutex, std::try_to_lock);
      // ThreadSanitizer knows only the timed lock that takes the system's clock.
      while (wait && !lock && !lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(100)))
        pulse.check();
      if (lock && !partition.built) build(partition, *open(number), allocate);
    }
  }
}

void BroadcastTable::build(Partition& partition, RecordStream& records, const Allocate& allocate) {
  partition.buffers.clear();
  Writer writer(partition.buffers, allocate);
  std::deque<std::pair<char*, std::uint64_t>> entries;
  std::uint32_t rows = 0;
  for (auto batch = records.take_batch(); !batch.empty(); batch = records.take_batch()) {
    for (const SortedRecord& record : batch) {
      if (!record.repeats_key) {
        writer.put(kEnd);
        entries.emplace_back(writer.add(0, record.key(), rows), hash_bytes(record.key()));
      }
      writer.add(kValue, Nothing{}, record.value());
      ++rows;
    }
  }
  writer.put(kEnd);

  partition.index = Index(allocate(std::bit_ceil(2 * entries.size() + 2) * sizeof(Index::Slot)));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    constexpr std::size_t kAhead = 24;
    if (i + kAhead < entries.size()) prefetch(partition.index.home(entries[i + kAhead].second));
    partition.index.add(entries[i].first, entries[i].second);
  }
  partition.matched_rows = std::vector<std::atomic<std::uint64_t>>((rows + 63) / 64);
  partition.built = true;
}

std::uint32_t BroadcastTable::partition_for(std::uint64_t hash) const {
  return partition_of_hash(hash, static_cast<std::uint32_t>(partitions_.size()));
}

const BroadcastTable::Index& BroadcastTable::index_for(std::uint64_t hash) const {
  return partitions_[partition_for(hash)].index;
}

void BroadcastTable::note_first_match(char* entry, std::uint64_t hash) {
  std::vector<std::atomic<std::uint64_t>>& bits = partitions_[partition_for(hash)].matched_rows;
  auto row = load<std::uint32_t>(read_record(entry + 1).value().data());
  for (Values values = values_of(entry); values.next(); ++row)
    bits[row / 64].fetch_or(std::uint64_t{1} << row % 64, std::memory_order_relaxed);
  std::atomic_ref(*entry).store(1, std::memory_order_release);
}

std::vector<std::uint64_t> BroadcastTable::matched_rows() const {
  std::vector<std::uint64_t> bits;
  for (const Partition& partition : partitions_)
    bits.insert(bits.end(), partition.matched_rows.begin(), partition.matched_rows.end());
  return bits;
}

}  // namespace mr::detail
