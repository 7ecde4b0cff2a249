#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/hash.hpp>
#include <mr/detail/record.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace mr::detail {

/// The partition of an encoded key, given their number.
using KeyPartitioner = std::function<std::uint32_t(std::string_view, std::uint32_t)>;

/// Collects a task's records for one shuffle, each preceded by its partition, until there are enough to sort.
class BatchWriter : public ByteSink {
 public:
  /// Room kept free at the end of a batch for each record, where the sort does its work.
  static constexpr std::size_t kSortBytesPerRecord = 32;

  /// Adds a record, as `write_record` does, to the `chosen` partition or else to that of its key.
  template <class WriteKey, class WriteValue>
  [[gnu::always_inline]] Record add(std::size_t key_bound, std::size_t value_bound, WriteKey write_key,
                                    WriteValue write_value, std::optional<std::uint32_t> chosen) {
    char* const start = reserve(sizeof(std::uint32_t) + kLongHeader + key_bound + value_bound + kSortBytesPerRecord);
    char* const header = start + sizeof(std::uint32_t);
    const Record record = write_record(header, key_bound, value_bound, write_key, write_value);
    const std::uint32_t partition = chosen ? *chosen : partition_of(record.key());
    store(start, partition);
    ++partition_records_[partition];
    cursor_ = header + (record.end() - header);
    limit_ -= kSortBytesPerRecord;
    return record;
  }

  [[nodiscard]] std::uint32_t partitions() const { return partitions_; }
  /// False if every record has to reach the shuffle as it is.
  [[nodiscard]] bool may_combine() const { return may_combine_; }

  /// False if the records go to a join's table instead, and so do not leave the task.
  [[nodiscard]] bool is_shuffle() const { return is_shuffle_; }

 protected:
  BatchWriter(std::uint32_t partitions, KeyPartitioner partitioner, bool may_combine)
      : partition_records_(partitions),
        partitions_(partitions),
        partitioner_(std::move(partitioner)),
        may_combine_(may_combine) {}

  std::vector<std::uint32_t> partition_records_;
  bool is_shuffle_ = true;

 private:
  [[nodiscard]] std::uint32_t partition_of(std::string_view key) const {
    if (partitions_ == 1) return 0;
    return partitioner_ ? partitioner_(key, partitions_) : hash_partition(key, partitions_);
  }

  std::uint32_t partitions_;
  KeyPartitioner partitioner_;
  bool may_combine_;
};

}  // namespace mr::detail
