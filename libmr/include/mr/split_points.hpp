#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/type_name.hpp>
#include <mr/writable.hpp>

#include <functional>

namespace mr {

namespace detail {

/// The text of a split points file, and the encoded keys in one. Reading throws Error if it is damaged or its keys
/// are of another type.
std::string format_split_points(const std::vector<std::string>& keys, const std::string& type);
std::vector<std::string> read_split_points(const std::string& path, const std::string& type);

/// Hadoop's partition file: a SequenceFile of keys without values. Reading throws Error if it is none, or its keys are
/// not like that class.
void read_partition_list(const std::string& path, Writable key_class,
                         const std::function<void(const WritableValue&)>& use);
void write_partition_list(const std::string& path, Writable key_class, const std::vector<WritableValue>& keys);

}  // namespace detail

/// The keys at which a total order is cut: n of them make n + 1 parts, and each is the least key of the part after
/// it. Jobs that share them are partitioned alike.
template <class K>
class SplitPoints {
 public:
  /// The keys are strictly increasing in the shuffle's order.
  explicit SplitPoints(const std::vector<K>& keys) {
    for (const K& key : keys) encoded_.push_back(detail::encode_to_string<detail::Role::key>(key));
  }
  SplitPoints(std::initializer_list<K> keys) : SplitPoints(std::vector<K>(keys)) {}

  /// Reads the directory that Dataset::write_split_points made, or its one part file.
  static SplitPoints load(const std::string& path) {
    SplitPoints points(std::vector<K>{});
    points.encoded_ = detail::read_split_points(path, detail::type_name<K>());
    return points;
  }

  /// Reads and writes the `_partition.lst` of Hadoop's TotalOrderPartitioner. Saving does not replace a file.
  static SplitPoints load_partition_list(const std::string& path) {
    SplitPoints points(std::vector<K>{});
    detail::read_partition_list(path, detail::writable_of<K>(), [&](const detail::WritableValue& key) {
      points.encoded_.push_back(detail::encode_to_string<detail::Role::key>(detail::from_writable<K>(key)));
    });
    return points;
  }
  void save_partition_list(const std::string& path) const {
    const std::vector<K> all = keys();
    std::vector<detail::WritableValue> values(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) values[i] = detail::to_writable(all[i]);
    detail::write_partition_list(path, detail::writable_of<K>(), values);
  }

  /// Views in them are valid as long as this object is.
  [[nodiscard]] std::vector<K> keys() const {
    std::vector<K> keys;
    for (const std::string& key : encoded_) keys.push_back(detail::decode<detail::Role::key, K>(key, text_));
    return keys;
  }

 private:
  std::vector<std::string> encoded_;
  mutable detail::DecodedText text_;
};

}  // namespace mr
