/// Where a fused chain ends: in other chains or in a shuffle. For files, see file_writers.hpp and folder_sink.hpp.
#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/projection.hpp>
#include <mr/detail/task.hpp>
#include <mr/detail/text_format.hpp>

namespace mr::detail {

template <class T>
class ForwardSink {
 public:
  static constexpr bool kRunsSteps = true;

  explicit ForwardSink(Consumers consumers) : outlet_(std::move(consumers)) {}

  void add(const T& row) { outlet_(row); }
  [[nodiscard]] bool wants_rows() const { return outlet_.wants_rows(); }
  void settle() {}
  void close() {}

 private:
  Outlet<T> outlet_;
};

/// Appends a record to a run. An encoded key or value may be given as a string_view, which encodes as itself.
template <class K, class V>
Record append_record(ByteSink& run, const K& key, const V& value) {
  const std::size_t key_bound = encoded_bound<Role::key>(key);
  const std::size_t value_bound = encoded_bound<Role::value>(value);
  char* const header = run.reserve(kLongHeader + key_bound + value_bound);
  const Record record = write_record(
      header, key_bound, value_bound, [&key](char* to) { return encode<Role::key>(to, key); },
      [&value](char* to) { return encode<Role::value>(to, value); });
  run.add_record(header, header + (record.end() - header));
  return record;
}

/// The same for a batch.
template <class K, class V>
[[gnu::always_inline]] inline Record add_record(BatchWriter& batch, const K& key, const V& value,
                                                std::optional<std::uint32_t> partition) {
  return batch.add(
      encoded_bound<Role::key>(key), encoded_bound<Role::value>(value),
      [&key](char* to) { return encode<Role::key>(to, key); },
      [&value](char* to) { return encode<Role::value>(to, value); }, partition);
}

/// The user's partitioner, if there is one. Its results have been checked.
template <class K, class V>
using RowPartitioner = std::function<std::uint32_t(const K&, const V&, std::uint32_t)>;

/// Throws an Error that says so.
[[noreturn]] void fail_partition_out_of_range(std::int64_t partition, std::uint32_t partitions);

template <class K, class V, class F>
RowPartitioner<K, V> row_partitioner(F function) {
  constexpr bool kTakesValue = std::invocable<F&, const K&, const V&, std::uint32_t>;
  static_assert(kTakesValue || std::invocable<F&, const K&, std::uint32_t>,
                "partition_by() takes a function of (key, value, count) or of (key, count), or mr::first_fields<N>.");
  return [function](const K& key, const V& value, std::uint32_t count) mutable {
    std::int64_t partition = 0;
    if constexpr (kTakesValue) {
      partition = static_cast<std::int64_t>(function(key, value, count));
    } else {
      partition = static_cast<std::int64_t>(function(key, count));
    }
    if (partition < 0 || partition >= count) fail_partition_out_of_range(partition, count);
    return static_cast<std::uint32_t>(partition);
  };
}

/// What a stored key is made of.
enum class KeyHolds { key, key_and_order, key_and_value };

/// The ways in which a row is stored in a shuffle, and what is read back.
template <class T>
struct AllKey {
  using Out = T;
  static const T& key(const T& row) { return row; }
  static Nothing value(const T& /*row*/) { return {}; }
  static Out read(const Record& record, DecodedText& text) { return decode<Role::key, T>(record.key(), text); }
};

template <class K, class V>
struct KeyAndValue {
  using Out = std::pair<K, V>;
  static constexpr KeyHolds kKeyHolds = KeyHolds::key;
  static const K& key(const std::pair<K, V>& row) { return row.first; }
  static const V& value(const std::pair<K, V>& row) { return row.second; }
  static Out read(const Record& record, DecodedText& text) {
    return {decode<Role::key, K>(record.key(), text), decode<Role::value, V>(record.value(), text)};
  }
};

template <class K, class V>
struct ValueUnderKey : KeyAndValue<K, V> {
  using Out = V;
  static Out read(const Record& record, DecodedText& text) { return decode<Role::value, V>(record.value(), text); }
};

/// Rows that stay in upstream order.
template <class T>
struct AllValue {
  static Nothing key(const T& /*row*/) { return {}; }
  static const T& value(const T& row) { return row; }
};

/// What a map-side join gives, in which no value is encoded as the last.
template <class K, class V>
struct KeyAndJoinedValue {
  using Out = std::pair<K, V>;
  static Out read(const Record& record, DecodedText& text) {
    return {decode<Role::key, K>(record.key(), text), Decoder<Role::value>(record.value(), text).read<V, false>()};
  }
};

/// For a secondary sort. A value that is its own order is stored just once, unless that would change it.
template <class K, class V, class OrderOf>
struct KeyThenOrder {
  static constexpr bool kOnce = std::same_as<OrderOf, std::identity> && !kTraits<V>.has_floats;
  static constexpr KeyHolds kKeyHolds = kOnce ? KeyHolds::key_and_value : KeyHolds::key_and_order;

  OrderOf order_of;

  std::pair<const K&, Projected<OrderOf, V>> key(const std::pair<K, V>& row) {
    return {row.first, project(order_of, row.second)};
  }
  static decltype(auto) value(const std::pair<K, V>& row) {
    if constexpr (kOnce) {
      return Nothing{};
    } else {
      return (row.second);
    }
  }
};

template <class T, class Layout, class Partitioner = Nothing>
class ShuffleSink {
 public:
  ShuffleSink(Task& task, ShuffleId shuffle, Layout layout = {}, Partitioner partitioner = {})
      : task_(task),
        batch_(task.shuffle_writer(shuffle)),
        layout_(std::move(layout)),
        partitioner_(std::move(partitioner)) {}

  [[gnu::always_inline]] void add(const T& row) {
    std::optional<std::uint32_t> partition;
    if constexpr (!std::same_as<Partitioner, Nothing>) {
      if (partitioner_) partition = partitioner_(row.first, row.second, batch_.partitions());
    }
    const Record record = add_record(batch_, layout_.key(row), layout_.value(row), partition);
    ++records_;
    bytes_ += std::uint64_t{record.key_size} + record.value_size;
  }
  void settle() {}
  void close() {
    if (batch_.is_shuffle()) task_.count_output(records_, bytes_);
  }

 private:
  Task& task_;
  BatchWriter& batch_;
  Layout layout_;
  Partitioner partitioner_;
  std::uint64_t records_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace mr::detail
