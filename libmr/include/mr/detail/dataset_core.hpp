/// How a Dataset's calls become nodes and shuffles of the plan.
#pragma once

#include <mr/detail/join_readers.hpp>
#include <mr/detail/plan.hpp>
#include <mr/detail/reducers.hpp>
#include <mr/detail/steps.hpp>

#include <typeinfo>

namespace mr {

template <class T, class In = T, class... Steps>
class Dataset;

struct SortOptions {
  std::optional<std::size_t> parts{};  ///< Fixes their number, whatever --reducers says.
};

namespace detail {

/// Makes a `Reader(task, consumers, arguments...)`.
template <class Base, class Reader, class... Arguments>
auto factory_of(Arguments... arguments) {
  return [=](Task& task, const Consumers& consumers) {
    return std::unique_ptr<Base>(new Reader(task, consumers, arguments...));
  };
}

/// Starts a stage with such a reader.
template <class Out, class Reader, class... Arguments>
Dataset<Out> read_shuffles(Plan& plan, std::string_view name, std::vector<ShuffleId> shuffles, Arguments... arguments) {
  const ShuffleSource source{factory_of<SortedReader, Reader>(std::move(arguments)...)};
  return {plan, plan.add({std::string(name), typeid(Reader).name(), source, std::move(shuffles)})};
}

/// A chain of steps that is not in the plan yet, and the node that feeds it.
template <class T, class In, class... Steps>
class DatasetCore {
 protected:
  template <class, class, class...>
  friend class DatasetCore;

  /// Copies of a dataset share this, so that its steps enter the plan once.
  struct Use {
    std::optional<NodeId> shared_node;
    bool fused = false;
  };

  DatasetCore(Plan& plan, NodeId input, std::tuple<Steps...> steps, Placement placement)
      : plan_(&plan), input_(input), steps_(std::move(steps)), placement_(placement) {}

  /// Its return type is deduced, so that the assertion comes before any other error.
  static auto require_pairs() {
    static_assert(Pair<T>, "This needs rows that are std::pair<Key, Value>: call key_by() or map() first.");
  }

  /// Takes the steps for one longer chain.
  [[nodiscard]] std::tuple<Steps...> claim_steps() const {
    if (sizeof...(Steps) != 0 && (std::exchange(use_->fused, true) || use_->shared_node)) fail_moved_after_use();
    return steps_;
  }

  template <class Out, class Step>
  Dataset<Out, In, Steps..., Step> then(Step step) && {
    return {*plan_,
            input_,
            std::tuple_cat(claim_steps(), std::tuple<Step>(std::move(step))),
            {KeepsKeys<Step> ? placement_.like : std::nullopt}};
  }

  template <class MakeSink>
  NodeId end_in(std::string_view last, std::optional<ShuffleId> shuffle, std::optional<OutputId> output,
                MakeSink make_sink) const {
    using Fused = FusedChain<In, std::invoke_result_t<MakeSink, Task&, Consumers>, Steps...>;
    auto make = [steps = claim_steps(), make_sink](Task& task, const Consumers& consumers) {
      return std::unique_ptr<Operator>(new Fused(task, steps, [&] { return make_sink(task, consumers); }));
    };
    return plan_->add(
        {join_names({Steps::kName..., last}), typeid(Fused).name(), Chain{{input_}, shuffle, output, std::move(make)}});
  }

  template <class Sink, class Format>
  OutputId end_in_output(std::string directory, Format format) const {
    const OutputId output = plan_->add_output(std::move(directory));
    end_in(Format::kName, std::nullopt, output,
           [=](Task& task, const Consumers&) { return Sink(task, output, format); });
    return output;
  }

  [[nodiscard]] Dataset<T> shared() const {
    if constexpr (sizeof...(Steps) == 0) {
      return {*plan_, input_, {}, placement_};
    } else {
      if (!use_->shared_node) {
        use_->shared_node = end_in({}, std::nullopt, std::nullopt,
                                   [](Task&, const Consumers& consumers) { return ForwardSink<T>(consumers); });
      }
      return {*plan_, *use_->shared_node, {}, placement_};
    }
  }

  /// Ends the chain in a `Sink(task, shuffle, sink_arguments...)`.
  template <class Sink, class... SinkArguments>
  ShuffleId shuffle_into(std::string_view name, Shuffle spec, SinkArguments... sink_arguments) const {
    const ShuffleId shuffle = plan_->add(std::move(spec));
    end_in(name, shuffle, std::nullopt,
           [=](Task& task, const Consumers&) { return Sink(task, shuffle, sink_arguments...); });
    return shuffle;
  }

  [[nodiscard]] std::optional<std::uint32_t> stored_partitions() const { return placement_.partitions(*plan_); }

  /// A shuffle of the pairs with the default hash, and as many partitions as others of its kind.
  [[nodiscard]] ShuffleId shuffle_by_key(std::string_view name, std::optional<std::uint32_t> partitions,
                                         std::shared_ptr<KeptShuffle> kept = {}, bool may_be_stored = true) const {
    require_pairs();
    require_encodable<T>();
    Shuffle spec{.partitions = partitions, .shares_partitions = true, .kept = std::move(kept)};
    spec.describe_key = &describe_stored_key<typename T::first_type>;
    placement_.keep_in_place(*plan_, spec);
    if (may_be_stored && placement_.is_stored && spec.in_place) return *placement_.like;
    using Layout = KeyAndValue<typename T::first_type, typename T::second_type>;
    return shuffle_into<ShuffleSink<T, Layout>>(name, std::move(spec));
  }

  template <bool KeepsLeft, bool KeepsRight, JoinRules::OnMatch OnMatch, class Others>
  auto join_with(std::string_view name, const Others& right, JoinStrategy strategy) const {
    static_assert(Pair<T> && Pair<typename Others::Row>,
                  "A join needs rows that are std::pair<Key, Value>: call key_by() first.");
    using K = typename T::first_type;
    static_assert(std::same_as<K, typename Others::Row::first_type>, "Both sides of a join need the same key type.");
    using Left = JoinSide<typename T::second_type, KeepsRight>;
    using Right = JoinSide<typename Others::Row::second_type, KeepsLeft>;
    using Reader =
        std::conditional_t<OnMatch == JoinRules::OnMatch::pairs, JoinRowReader<K, Left, Right>, JoinRowReader<K, Left>>;
    const JoinRules rules{OnMatch, {KeepsLeft, KeepsRight}, null_test<K>()};
    check_strategy(rules, strategy);
    const std::optional<std::uint32_t> partitions = first_set({stored_partitions(), right.stored_partitions()});
    const bool may_be_stored = strategy != JoinStrategy::broadcast;
    std::vector sides{shuffle_by_key(name, partitions, {}, may_be_stored),
                      right.shuffle_by_key(name, partitions, {}, may_be_stored)};
    const JoinSource source{rules, strategy, factory_of<MatchReader, Reader>()};
    return Dataset<typename Reader::Row>(
        *plan_, plan_->add({std::string(name), typeid(Reader).name(), source, std::move(sides)}));
  }

  template <class Layout>
  Dataset<typename Layout::Out> sort_as(KeyTest less, SortOptions options) && {
    require_encodable<T>();
    Shuffle spec{.partitioning = Partitioning::by_rank, .order = {std::move(less)}};
    if (options.parts) spec.partitions = checked_partition_count(*options.parts);
    const ShuffleId shuffle = shuffle_into<ShuffleSink<T, Layout>>("sort", std::move(spec));
    return read_shuffles<typename Layout::Out, RowReader<Layout>>(*plan_, "sort", {shuffle});
  }

  Plan* plan_;
  NodeId input_;
  std::tuple<Steps...> steps_;
  Placement placement_;
  std::shared_ptr<Use> use_ = std::make_shared<Use>();
};

}  // namespace detail
}  // namespace mr
