#pragma once

#include <mr/writable.hpp>

#include <functional>
#include <memory>

namespace mr {

namespace detail {

/// The part of MapFiles that does not depend on its types.
class MapFileSet {
 public:
  /// Throws Error unless it holds MapFiles, of classes like `wanted` if that is given.
  MapFileSet(const std::string& directory, std::optional<WritableClasses> wanted);

  [[nodiscard]] WritableClasses classes() const;
  [[nodiscard]] std::uint32_t parts() const;
  /// Gives `use` the key's values in their order, until it returns false. Without a `part` it finds out where they are.
  void find(const WritableValue& key, std::optional<std::int64_t> part,
            const std::function<bool(const WritableValue&)>& use) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace detail

/// Looks keys up in the output of a job that wrote MapFiles, whether libmr or Hadoop ran it. Thread-safe.
template <class K, class V>
class MapFiles {
  static_assert(!std::same_as<V, std::string_view>, "A value outlives the lookup, so read text as std::string.");

 public:
  /// `partitioner(key, count)` is the job's. Without one, the parts are searched that may have the key.
  /// Throws Error if the directory holds something else.
  explicit MapFiles(const std::string& directory, std::function<std::int64_t(const K&, std::uint32_t)> partitioner = {})
      : files_(directory, detail::WritableClasses{detail::writable_of<K>(), detail::writable_of<V>()}),
        partitioner_(std::move(partitioner)) {}

  [[nodiscard]] std::optional<V> first(const K& key) const {
    std::vector<V> found = find(key, false);
    return found.empty() ? std::nullopt : std::optional<V>(std::move(found.front()));
  }
  [[nodiscard]] std::vector<V> all(const K& key) const { return find(key, true); }

 private:
  [[nodiscard]] std::vector<V> find(const K& key, bool wants_all) const {
    std::vector<V> values;
    files_.find(detail::to_writable(key),
                partitioner_ ? std::optional(partitioner_(key, files_.parts())) : std::nullopt,
                [&](const detail::WritableValue& value) {
                  return values.push_back(detail::from_writable<V>(value)), wants_all;
                });
    return values;
  }

  detail::MapFileSet files_;
  std::function<std::int64_t(const K&, std::uint32_t)> partitioner_;
};

}  // namespace mr
