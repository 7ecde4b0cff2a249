#pragma once

#include <mr/detail/key_order.hpp>
#include <mr/detail/ownership.hpp>
#include <mr/detail/sinks.hpp>
#include <mr/detail/text_format.hpp>

#include <iterator>

namespace mr {

namespace detail {
template <class K, class V>
class GroupReader;

/// How a reducer finds its groups, and its keys and values in the records.
struct Grouping {
  KeyOrder order{};
  KeyHolds key_holds = KeyHolds::key;
};

template <class K, bool IsWholeKey = true>
std::string describe_stored_key(std::string_view bytes) {
  DecodedText text;
  return describe(Decoder<Role::key>(bytes, text).read<K, IsWholeKey>());
}

/// Throws an Error that says so.
[[noreturn]] void fail_second_pass();
}  // namespace detail

/// The values of one group, by key and then in upstream order. They are streamed, so a group may be larger than memory,
/// can be read once, and may be left early. A value, and any string_view in it, is valid until the iterator moves.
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

  /// The first value not yet stepped past. Throws Error once it has been read to its end.
  [[nodiscard]] Iterator begin() {
    if (is_empty_) return {};
    if (record_ == nullptr) detail::fail_second_pass();
    decode_value();
    return Iterator(this);
  }
  [[nodiscard]] Iterator end() { return {}; }

  /// Only a group of a cogroup can be.
  [[nodiscard]] bool empty() const { return is_empty_; }

  /// The key of the value that the iterator is at, valid as long as that value is.
  [[nodiscard]] K key() {
    if (record_ == nullptr) detail::fail_second_pass();
    return decode_key(record_->key(), text_);
  }

 private:
  friend class detail::GroupReader<K, V>;

  explicit Group(detail::Grouping grouping) : grouping_(std::move(grouping)), plain_(grouping_.order.is_plain()) {}

  /// Starts the group of the stream's next record.
  void start(detail::RecordStream& records) {
    records_ = &records;
    record_ = records.peek();

    // The key has to outlive the block that it came in.
    if (key_room_.size() < record_->key_size + detail::kPadding) key_room_.resize(record_->key_size + detail::kPadding);
    first_key_ = {key_room_.data(), record_->key().copy(key_room_.data(), record_->key_size)};
    if (grouping_.order.group_prefix != nullptr) prefix_size_ = grouping_.order.group_prefix(first_key_);
  }

  /// Moves to the group's next record, if it has one.
  [[gnu::always_inline]] bool step() {
    text_.clear();
    if constexpr (detail::kChecksViews<V>) checked_.reset();
    record_ = nullptr;
    records_->pop();
    const detail::SortedRecord* next = records_->peek();
    record_ = next != nullptr && (next->repeats_key || (!plain_ && joins(*next))) ? next : nullptr;
    return record_ != nullptr;
  }

  [[nodiscard]] bool joins(const detail::Record& record) const {
    if (grouping_.order.group_prefix == nullptr) return grouping_.order.in_one_group(first_key_, record.key());
    return record.key_size >= prefix_size_ &&
           detail::common_prefix(first_key_.data(), record.data, 0, prefix_size_) == prefix_size_;
  }

  K decode_key(std::string_view bytes, detail::DecodedText& text) const {
    detail::Decoder<detail::Role::key> decoder(bytes, text);
    return grouping_.key_holds == detail::KeyHolds::key ? decoder.read<K>() : decoder.read<K, false>();
  }

  [[gnu::always_inline]] void decode_value() {
    if (grouping_.key_holds == detail::KeyHolds::key_and_value) {
      value_.emplace(detail::decode<detail::Role::key, V>(
          {record_->data + prefix_size_, record_->key_size - prefix_size_}, text_));
    } else {
      value_.emplace(detail::decode<detail::Role::value, V>(record_->value(), text_));
    }
    if constexpr (detail::kChecksViews<V>) {
      if (check_views_) *value_ = checked_.emplace(*value_).value;
    }
  }

  detail::Grouping grouping_;
  bool plain_;
  detail::RecordStream* records_ = nullptr;
  const detail::SortedRecord* record_ = nullptr;
  std::string key_room_;
  std::string_view first_key_;  ///< Encoded and padded.
  std::size_t prefix_size_ = 0;
  bool is_empty_ = false;
  bool check_views_ = false;
  std::optional<V> value_;
  std::optional<detail::Kept<V>> checked_;
  detail::DecodedText text_;
};

}  // namespace mr
