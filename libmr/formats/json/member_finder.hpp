#pragma once

#include <mr/detail/bytes.hpp>
#include <simdjson.h>

#include <bitset>
#include <optional>
#include <string>
#include <vector>

namespace mr::detail {

/// Finds the members of an object by their names or JSON Pointers. Of a repeated key the last counts, as it does in
/// JavaScript, Python and jq.
class MemberFinder {
 public:
  using Element = simdjson::dom::element;

  explicit MemberFinder(const std::vector<std::string>& names);

  [[gnu::always_inline]] void look_through(simdjson::dom::object object) {
    for (Key& key : keys_) key.is_found = false;
    // Members mostly come in the order of the fields.
    auto expected = keys_.begin();
    for (auto member = object.begin(); member != object.end(); ++member) {
      const std::string_view name = member.key();
      auto key = expected;
      if (key == keys_.end() || !key->is(name)) {
        if (!may_be_wanted_[sketch_of(name)]) continue;
        for (key = keys_.begin(); key != keys_.end() && !key->is(name);) ++key;
        if (key == keys_.end()) continue;
      }
      key->is_found = true;
      key->value = member.value();
      expected = key + 1;
    }
  }

  /// True if a step of a path is a number.
  [[nodiscard]] bool may_enter_arrays() const;

  /// In the last object. Null if it has none; otherwise valid until the next call.
  [[nodiscard]] const Element* find(std::size_t name) const {
    const Path& path = paths_[name];
    const Key& key = keys_[path.key];
    return !key.is_found ? nullptr : path.steps.empty() ? &key.value : follow(key.value, path.steps);
  }

 private:
  struct Key {
    /// Both names are padded.
    [[nodiscard]] bool is(std::string_view other) const {
      return other.size() == name.size() && common_prefix(other.data(), name.data(), 0, name.size()) == name.size();
    }

    std::string name;
    bool is_found = false;
    Element value{};
  };
  struct Path {
    std::size_t key;
    std::vector<std::string> steps;  ///< Below that.
  };

  static std::uint8_t sketch_of(std::string_view name) {
    return static_cast<std::uint8_t>(
        name.empty() ? 0 : 31 * static_cast<int>(name.size() % 256) + 7 * name.front() + name.back());
  }
  [[nodiscard]] const Element* follow(Element from, const std::vector<std::string>& steps) const;

  std::vector<Key> keys_;  ///< Each once.
  std::vector<Path> paths_;
  std::bitset<256> may_be_wanted_;  ///< By sketch.
  mutable Element followed_;
};

}  // namespace mr::detail
