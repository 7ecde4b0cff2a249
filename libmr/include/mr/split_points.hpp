#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/type_name.hpp>

namespace mr {

namespace detail {

/// The text of a split points file, and the encoded keys in one. Reading throws Error if it is damaged or its keys
/// are of another type.
std::string format_split_points(const std::vector<std::string>& keys, const std::string& type);
std::vector<std::string> read_split_points(const std::string& path, const std::string& type);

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
