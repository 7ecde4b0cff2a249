/// Where a fused chain ends: in other chains, in a text file or in a shuffle.
#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/hash.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/task.hpp>
#include <mr/detail/text_format.hpp>

namespace mr::detail {

template <class T>
class ForwardSink {
 public:
  explicit ForwardSink(Consumers consumers) : outlet_(std::move(consumers)) {}

  void add(const T& row) { outlet_(row); }
  void settle() {}
  void close() {}

 private:
  Outlet<T> outlet_;
};

template <class T>
class TextSink {
 public:
  TextSink(Task& task, OutputId output) : task_(task), out_(task.text_writer(output)) {}

  [[gnu::always_inline]] void add(const T& row) {
    format(out_, row);
    out_.put('\n');
    out_.count_record();
  }
  void settle() {}
  void close() { task_.count_output(out_.records(), 0); }

 private:
  Task& task_;
  ByteSink& out_;
};

/// Appends a record with an encoded key to a run. An encoded value may be given as a string_view.
template <class V>
void append_record(ByteSink& run, std::string_view key, const V& value) {
  const std::size_t bound = encoded_bound<Role::value>(value);
  char* const header = run.reserve(kLongHeader + key.size() + bound);
  const Record record = write_record(
      header, key.size(), bound, [key](char* to) { return encode<Role::key>(to, key); },
      [&value](char* to) { return encode<Role::value>(to, value); });
  run.advance(header + (record.end() - header));
  run.count_record();
}

/// Writes keys and values to their partitions of a shuffle.
class ShuffleWriter {
 public:
  ShuffleWriter(Task& task, ShuffleId shuffle) : batch_(task.shuffle_writer(shuffle)) {}

  /// An encoded key may be given as a string_view, which encodes as itself.
  template <class K, class V>
  [[gnu::always_inline]] Record write(const K& key, const V& value) {
    return batch_.add(
        encoded_bound<Role::key>(key), encoded_bound<Role::value>(value),
        [&key](char* to) { return encode<Role::key>(to, key); },
        [&value](char* to) { return encode<Role::value>(to, value); },
        [this](std::string_view bytes) { return partitions_ == 1 ? 0 : hash_partition(bytes, partitions_); });
  }

 private:
  BatchWriter& batch_;
  std::uint32_t partitions_ = batch_.partitions();
};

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

template <class T, class Layout>
class ShuffleSink {
 public:
  ShuffleSink(Task& task, ShuffleId shuffle) : task_(task), writer_(task, shuffle) {}

  [[gnu::always_inline]] void add(const T& row) {
    const Record record = writer_.write(Layout::key(row), Layout::value(row));
    ++records_;
    bytes_ += std::uint64_t{record.key_size} + record.value_size;
  }
  void settle() {}
  void close() { task_.count_output(records_, bytes_); }

 private:
  Task& task_;
  ShuffleWriter writer_;
  std::uint64_t records_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace mr::detail
