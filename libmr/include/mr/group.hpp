#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/record.hpp>

#include <iterator>

namespace mr {

namespace detail {
template <class K, class V>
class GroupReader;

/// Throws an Error that says so.
[[noreturn]] void fail_second_pass();
}  // namespace detail

/// The values of one key, in upstream order. They are streamed, so a group may be larger than memory, can be read
/// once, and may be left early. A value, and any string_view in it, is valid until the iterator moves.
template <class K, class V>
class Group {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = V;
    using difference_type = std::ptrdiff_t;
    using pointer = V*;
    using reference = V&;

    Iterator() = default;
    explicit Iterator(Group* group) : group_(group) {}

    V& operator*() const { return *group_->value_; }
    V* operator->() const { return &**this; }
    bool operator==(const Iterator& other) const { return at_end() == other.at_end(); }
    void operator++(int) { ++*this; }
    [[gnu::always_inline]] Iterator& operator++() {
      if (group_->step()) group_->decode_value();
      return *this;
    }

   private:
    [[nodiscard]] bool at_end() const { return group_ == nullptr || group_->record_ == nullptr; }

    Group* group_ = nullptr;
  };

  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() = default;

  /// The first value not yet stepped past. A group is never empty; throws Error once it has been read to its end.
  [[nodiscard]] Iterator begin() {
    if (record_ == nullptr) detail::fail_second_pass();
    decode_value();
    return Iterator(this);
  }
  [[nodiscard]] Iterator end() { return {}; }

 private:
  friend class detail::GroupReader<K, V>;

  explicit Group(detail::RecordStream& records) : records_(records) {}

  /// Moves to the group's next record, if it has one.
  [[gnu::always_inline]] bool step() {
    records_.pop();
    const detail::SortedRecord* next = records_.peek();
    record_ = next != nullptr && next->repeats_key ? next : nullptr;
    return record_ != nullptr;
  }

  [[gnu::always_inline]] void decode_value() {
    value_.emplace(detail::decode<detail::Role::value, V>(record_->value(), text_));
  }

  detail::RecordStream& records_;
  const detail::SortedRecord* record_ = nullptr;
  std::optional<V> value_;
  detail::DecodedText text_;
};

}  // namespace mr
