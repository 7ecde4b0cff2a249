#pragma once

#include <mr/detail/pulse.hpp>
#include <mr/detail/record.hpp>
#include <mr/detail/slot_index.hpp>
#include <mr/handles.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace mr::detail {

/// One side of a join by key, shared by a worker's threads. They build its partitions together and then only read.
class BroadcastTable {
 public:
  using Allocate = std::function<Buffer(std::size_t)>;
  using Index = SlotIndex<char>;

  /// A key's values, in upstream order.
  class Values {
   public:
    explicit Values(const char* at) : at_(at) {}

    std::optional<std::string_view> next() {
      while (*at_ == kJump) at_ = load<const char*>(at_ + 1);
      if (*at_ == kEnd) return std::nullopt;
      const Record record = read_record(at_ + 1);
      at_ = record.end();
      return record.value();
    }

   private:
    const char* at_;
  };

  /// So that a report has room for a bit for each.
  static constexpr std::uint64_t kMaxRows = 1 << 29;

  /// The most memory that a table of such a shuffle takes while it is built.
  static std::uint64_t bytes_for(const ShuffleSize& size, std::uint32_t partitions) {
    return size.bytes + size.bytes / 16 + 61 * size.records + std::uint64_t{2048} * partitions;
  }

  explicit BroadcastTable(std::uint32_t partitions) : partitions_(partitions) {}

  /// Returns once every partition is built. This thread takes those that no other has, from the `first` on.
  void build(std::uint32_t first, const std::function<std::unique_ptr<RecordStream>(std::uint32_t)>& open,
             const Allocate& allocate, Pulse& pulse);

  [[nodiscard]] const Index& index_for(std::uint64_t hash) const;

  /// An entry is a byte that says whether it has matched, a record with the key and the number of its first row, and
  /// the values.
  static std::string_view key_of(const char* entry) { return read_record(entry + 1).key(); }
  static Values values_of(const char* entry) { return Values(read_record(entry + 1).end()); }

  void note_match(char* entry, std::uint64_t hash) {
    if (std::atomic_ref(*entry).load(std::memory_order_acquire) == 0) note_first_match(entry, hash);
  }

  /// A bit for each row that has matched in any attempt. Every worker's table gives a row the same bit.
  [[nodiscard]] std::vector<std::uint64_t> matched_rows() const;

 private:
  /// Each value follows one of these. A list goes on in another buffer after a jump.
  static constexpr char kEnd = 0;
  static constexpr char kValue = 1;
  static constexpr char kJump = 2;

  struct Partition {
    Index index;
    std::vector<Buffer> buffers;
    std::vector<std::atomic<std::uint64_t>> matched_rows;
    std::timed_mutex mutex;
    bool built = false;
  };
  class Writer;

  static void build(Partition& partition, RecordStream& records, const Allocate& allocate);
  [[nodiscard]] std::uint32_t partition_for(std::uint64_t hash) const;
  void note_first_match(char* entry, std::uint64_t hash);

  std::vector<Partition> partitions_;
};

}  // namespace mr::detail
