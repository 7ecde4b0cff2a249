#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/record.hpp>

#include <vector>

namespace mr::detail {

/// Collects a task's records for one shuffle, each preceded by its partition, until there are enough to sort.
class BatchWriter : public ByteSink {
 public:
  /// Room kept free at the end of a batch for each record, where the sort does its work.
  static constexpr std::size_t kSortBytesPerRecord = 32;

  /// Adds a record, as `write_record` does, to the partition that `partition_of` picks from its encoded key.
  template <class WriteKey, class WriteValue, class PartitionOf>
  [[gnu::always_inline]] Record add(std::size_t key_bound, std::size_t value_bound, WriteKey write_key,
                                    WriteValue write_value, PartitionOf partition_of) {
    char* const start = reserve(sizeof(std::uint32_t) + kLongHeader + key_bound + value_bound + kSortBytesPerRecord);
    char* const header = start + sizeof(std::uint32_t);
    const Record record = write_record(header, key_bound, value_bound, write_key, write_value);
    const std::uint32_t partition = partition_of(record.key());
    store(start, partition);
    ++partition_records_[partition];
    cursor_ = header + (record.end() - header);
    limit_ -= kSortBytesPerRecord;
    return record;
  }

  [[nodiscard]] std::uint32_t partitions() const { return static_cast<std::uint32_t>(partition_records_.size()); }

 protected:
  explicit BatchWriter(std::uint32_t partitions) : partition_records_(partitions) {}

  std::vector<std::uint32_t> partition_records_;
};

}  // namespace mr::detail
