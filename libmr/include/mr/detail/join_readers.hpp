/// The typed ends of joins and cogroups.
#pragma once

#include <mr/detail/join_rules.hpp>
#include <mr/detail/reducers.hpp>

namespace mr::detail {

template <class V, bool MayBeAbsent>
struct JoinSide {
  using Value = std::conditional_t<MayBeAbsent, std::optional<V>, V>;

  static Value read(const std::optional<std::string_view>& bytes, DecodedText& text) {
    if constexpr (MayBeAbsent) {
      if (!bytes) return std::nullopt;
    }
    return decode<Role::value, V>(*bytes, text);
  }
};

/// Makes (key, left, right) of each match, or (key, left) without a `Right`.
template <class K, class Left, class... Right>
class JoinRowReader final : public MatchReader {
 public:
  using Row = std::conditional_t<sizeof...(Right) == 0, std::pair<K, typename Left::Value>,
                                 std::tuple<K, typename Left::Value, typename Right::Value...>>;

  JoinRowReader(Task& task, Consumers consumers) : task_(task), outlet_(std::move(consumers)) {}

  void read(const Match& match) override {
    DecodedText text;
    const Row row{decode<Role::key, K>(match.key, text), Left::read(match.values[kLeft], text),
                  Right::read(match.values[kRight], text)...};
    blaming(task_, "key", std::get<0>(row), [&] { outlet_(row); });
  }

 private:
  Task& task_;
  Outlet<Row> outlet_;
};

/// Runs a function of (key, a group for each input, emit).
template <class K, class Out, class F, class... Vs>
class Coreducer final : public SortedReader {
 public:
  Coreducer(Task& task, Consumers consumers, const F& function)
      : task_(task), context_(task), function_(function), outlet_(std::move(consumers)) {}

  void open() override { run_setup(function_, context_); }
  void close() override {
    run_cleanup(function_, context_, emit_);
    emit_.check();
  }

  void read(std::span<RecordStream* const> inputs) override { read(inputs, std::index_sequence_for<Vs...>{}); }

 private:
  template <std::size_t... I>
  void read(std::span<RecordStream* const> inputs, std::index_sequence<I...> /*indexes*/) {
    static_assert(
        std::is_void_v<CallResult<F, const K&, Group<K, Vs>&..., decltype(emit_)&>>,
        "cogroup().reduce<Out>() takes a function of (key, a group for each input, auto& emit) that returns nothing.");
    std::tuple<GroupReader<K, Vs>...> readers;
    for (std::string key_bytes; const std::optional<std::size_t> first = least_input(inputs);) {
      key_bytes = inputs[*first]->peek()->key();
      DecodedText text;
      const K key = decode<Role::key, K>(key_bytes, text);
      // A null matches nothing, so each input has its own group for a key that holds one.
      const bool is_null = kTraits<K>.has_optionals && holds_null(key);
      blaming(task_, "key", key, [&] {
        call(function_, context_, key,
             std::get<I>(readers).open(task_, *inputs[I],
                                       (!is_null || I == *first) && starts_with(*inputs[I], key_bytes))...,
             emit_);
        emit_.check();
        (std::get<I>(readers).skip_rest(), ...);
      });
      task_.count(Builtin::REDUCE_INPUT_GROUPS, 1);
    }
  }

  static bool starts_with(RecordStream& records, std::string_view key) {
    return records.peek() != nullptr && records.peek()->key() == key;
  }

  static std::optional<std::size_t> least_input(std::span<RecordStream* const> inputs) {
    std::optional<std::size_t> least;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Record* head = inputs[i]->peek();
      if (head != nullptr && (!least || head->key() < inputs[*least]->peek()->key())) least = i;
    }
    return least;
  }

  Task& task_;
  Context context_;
  F function_;
  Outlet<Out> outlet_;
  Emitter<Out, Outlet<Out>> emit_{outlet_};
};

}  // namespace mr::detail
