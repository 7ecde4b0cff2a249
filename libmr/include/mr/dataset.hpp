#pragma once

#include <mr/detail/concurrent_step.hpp>
#include <mr/detail/dataset_core.hpp>
#include <mr/detail/folder_sink.hpp>
#include <mr/detail/sample_steps.hpp>
#include <mr/folder.hpp>
#include <mr/keys.hpp>
#include <mr/output_formats.hpp>
#include <mr/pipe.hpp>

#include <typeinfo>

namespace mr {

template <class Pairs, class ValueOrder = detail::Nothing>
class Grouped;

namespace detail {

/// A temporary's steps are fused with the next; a variable's are shared.
template <class Rows>
auto as_input_of_a_step(Rows&& rows) {
  if constexpr (std::is_lvalue_reference_v<Rows>) {
    return Dataset<typename std::remove_cvref_t<Rows>::Row>(rows);
  } else {
    return std::forward<Rows>(rows);
  }
}

}  // namespace detail

/// Rows of type T that a job will compute. Its methods only add to the plan.
///
/// `In` and `Steps` record the calls chained so far, which compile to one loop; write `auto`, or convert to
/// `Dataset<T>`. A dataset held in a variable may be used any number of times and is computed once.
///
/// A user function is a lambda, a member pointer, or an object with optional `setup` and `cleanup`; each attempt
/// gets its own copy. It may take a pair or a tuple field by field, and `mr::Context&` last. A string_view in a row is
/// valid during the call.
template <class T, class In, class... Steps>
class Dataset : detail::DatasetCore<T, In, Steps...> {
  using Core = detail::DatasetCore<T, In, Steps...>;
  using Core::plan_, Core::require_pairs, Core::shared;

 public:
  using Row = T;

  Dataset(detail::Plan& plan, detail::NodeId input, std::tuple<Steps...> steps = {}, detail::Placement placement = {})
      : Core(plan, input, std::move(steps), placement) {}

  /// Forgets the chained calls' types.
  template <class OtherIn, class... OtherSteps>
  requires(sizeof...(Steps) == 0 && sizeof...(OtherSteps) != 0)
      Dataset(const Dataset<T, OtherIn, OtherSteps...>& other)  // NOLINT(google-explicit-constructor)
      : Dataset(other.shared()) {}

  /// `function(row)` for each row.
  template <class F>
  [[nodiscard]] auto map(F function) && {
    using Out = detail::RowResult<F, T>;
    static_assert(detail::Returned<Out>,
                  "map() takes a function of (row) that returns the new row. A pair may be "
                  "taken as (key, value), and mr::Context& may follow.");
    return std::move(*this).template then<Out>(detail::MapStep<F>{{std::move(function)}});
  }

  /// Pairs of the same key and `function(value)`. Unlike `map`, it keeps what is known of their partitioning.
  template <class F>
  [[nodiscard]] auto map_values(F function) && {
    using Value = detail::RowResult<F, typename T::second_type>;
    static_assert(detail::Returned<Value>, "map_values() takes a function of (value) that returns the new value.");
    return std::move(*this).template then<std::pair<typename T::first_type, Value>>(
        detail::MapValuesStep<F>{{std::move(function)}});
  }

  /// The first and the second of each pair.
  [[nodiscard]] auto keys() && { return std::move(*this).template half_of_pairs<0>(); }
  [[nodiscard]] auto values() && { return std::move(*this).template half_of_pairs<1>(); }

  /// The rows of both.
  template <class Others>
  [[nodiscard]] Dataset<T> union_with(const Others& others) const {
    static_assert(std::same_as<typename Others::Row, T>,
                  "union_with() needs two datasets with the same row type: map() one of them first.");
    const Dataset<T> other = others;
    using Union = detail::FusedChain<T, detail::ForwardSink<T>>;
    const auto make = [](detail::Task& task, const detail::Consumers& consumers) {
      return std::unique_ptr<detail::Operator>(new Union(task, {}, [&] { return detail::ForwardSink<T>(consumers); }));
    };
    return {*plan_,
            plan_->add({"union", typeid(T).name(), detail::Chain{{shared().input_, other.input_}, {}, {}, make}})};
  }

  /// Like `map`, for a function that mostly waits: each task calls `threads` copies of it at a time. The rows keep
  /// their order.
  template <class F>
  [[nodiscard]] auto map_concurrently(F function, std::size_t threads = 10) && {
    using Out = detail::RowResult<F, T>;
    static_assert(detail::Returned<Out>, "map_concurrently() takes a function of (row) that returns the new row.");
    detail::require_encodable<std::pair<T, Out>>();
    return std::move(*this).template then<Out>(detail::ConcurrentStep<T, Out, F>(std::move(function), threads));
  }

  /// The rows that a SplitSampler, an IntervalSampler or a RandomSampler picks. Reading stops once it has enough.
  template <class Sampler>
  [[nodiscard]] auto sample(Sampler sampler) && {
    return std::move(*this).template then<T>(detail::SampleStep<T>(detail::SampleChooser(sampler)));
  }

  /// The rows for which `predicate(row)` holds.
  template <class F>
  [[nodiscard]] auto filter(F predicate) && {
    static_assert(std::constructible_from<bool, detail::RowResult<F, T>>,
                  "filter() takes a function of (row) that returns bool. A pair may be taken as (key, value), and "
                  "mr::Context& may follow.");
    return std::move(*this).template then<T>(detail::FilterStep<F>{{std::move(predicate)}});
  }

  /// Any number of rows for each row. `flat_map(f)` takes them from the range or optional that `f(row)` returns.
  /// `flat_map<Out>(f)` calls `f(row, emit)`, and `emit(parts...)` makes the row `Out{parts...}`. A class
  /// may name that type itself, as `Emits`.
  template <class Out = void, class F>
  [[nodiscard]] auto flat_map(F function) && {
    if constexpr (std::is_void_v<Out> && requires { typename F::Emits; }) {
      return std::move(*this).template flat_map<typename F::Emits>(std::move(function));
    } else if constexpr (std::is_void_v<Out>) {
      using Results = detail::RowResult<F, T>;
      static_assert(detail::Flattenable<Results>,
                    "flat_map() takes a function of (row) that returns a range or an optional. For a function of "
                    "(row, auto& emit), name the new row type: flat_map<Out>(...).");
      using Element = decltype(detail::element_of(std::declval<Results&>()));
      return std::move(*this).template then<Element>(detail::FlattenStep<F>{{std::move(function)}});
    } else {
      return std::move(*this).template then<Out>(detail::EmitStep<Out, F>{{std::move(function)}});
    }
  }

  /// The lines that a command prints when it is fed each task's rows, in the verbatim TextFormat.
  [[nodiscard]] auto pipe(Command command) && { return std::move(*this).flat_map(Pipe(std::move(command))); }

  /// Pairs of `key_of(row)` and the row.
  template <class F>
  [[nodiscard]] auto key_by(F key_of) && {
    using Key = detail::RowResult<F, T>;
    static_assert(detail::Returned<Key>,
                  "key_by() takes a member pointer, or a function of (row) that returns the key.");
    return std::move(*this).template then<std::pair<Key, T>>(detail::KeyByStep<F>{{std::move(key_of)}});
  }

  /// Starts a shuffle of pairs, to be finished by one of Grouped's reducers.
  [[nodiscard]] auto group_by_key() && {
    require_pairs();
    detail::require_encodable<T>();
    return Grouped<Dataset>(std::move(*this));
  }

  /// Short for `group_by_key().fold(function)`.
  template <class F>
  [[nodiscard]] auto reduce_by_key(F function) && {
    return std::move(*this).group_by_key().fold(std::move(function));
  }

  /// Short for `group_by_key().aggregate(init, add, merge, finish)`.
  template <class... Parts>
  [[nodiscard]] auto aggregate(Parts... parts) && {
    return std::move(*this).group_by_key().aggregate(std::move(parts)...);
  }

  /// A (key, value, other value) for each two pairs with equal keys. A key that is or holds an unset optional
  /// matches nothing.
  template <class Others>
  [[nodiscard]] auto join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<false, false, detail::JoinRules::OnMatch::pairs>(
        "join", detail::as_input_of_a_step(std::forward<Others>(others)), strategy);
  }

  /// The same with an optional other value, which is empty for a pair without a match.
  template <class Others>
  [[nodiscard]] auto left_join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<true, false, detail::JoinRules::OnMatch::pairs>(
        "left_join", detail::as_input_of_a_step(std::forward<Others>(others)), strategy);
  }

  /// The same with an optional value, which is empty for another pair without a match.
  template <class Others>
  [[nodiscard]] auto right_join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<false, true, detail::JoinRules::OnMatch::pairs>(
        "right_join", detail::as_input_of_a_step(std::forward<Others>(others)), strategy);
  }

  /// Both of those.
  template <class Others>
  [[nodiscard]] auto full_join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<true, true, detail::JoinRules::OnMatch::pairs>(
        "full_join", detail::as_input_of_a_step(std::forward<Others>(others)), strategy);
  }

  /// The pairs whose key the others have, once each.
  template <class Others>
  [[nodiscard]] auto semi_join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<false, false, detail::JoinRules::OnMatch::left_rows>(
        "semi_join", detail::as_input_of_a_step(std::forward<Others>(others)).keys_only(), strategy);
  }

  /// The pairs whose key the others do not have.
  template <class Others>
  [[nodiscard]] auto anti_join(Others&& others, JoinStrategy strategy = {}) && {
    return this->template join_with<true, false, detail::JoinRules::OnMatch::nothing>(
        "anti_join", detail::as_input_of_a_step(std::forward<Others>(others)).keys_only(), strategy);
  }

  /// Groups the rows by `group_of(row)`, and orders each group by `order_of(row)`.
  template <class G, class O>
  [[nodiscard]] auto secondary_sort(G group_of, O order_of) && {
    return std::move(*this).key_by(std::move(group_of)).group_by_key().sort_values_by(std::move(order_of));
  }

  /// One of each row, in ascending order within each part.
  [[nodiscard]] auto distinct() && {
    return std::move(*this)
        .map([](const T& row) {
          return std::pair{row, detail::Nothing{}};
        })
        .group_by_key()
        .min()
        .keys();
  }

  /// The rows in ascending order, across all parts, which get equal shares of them. Ties keep their order.
  /// Structs compare field by field, text by bytes, and NaN comes last.
  [[nodiscard]] Dataset<T> sort(SortOptions options = {}) && { return std::move(*this).sort_rows({}, options); }

  /// Like `sort`, by `key_of(row)`.
  template <class F>
  [[nodiscard]] Dataset<T> sort_by(F key_of, SortOptions options = {}) && {
    using Key = detail::RowResult<F, T>;
    return std::move(*this).key_by(std::move(key_of)).template sort_as<detail::ValueUnderKey<Key, T>>({}, options);
  }

  /// The first `count` rows of `sort_by(key_of)`, in one part, without sorting the others. They have to fit in memory.
  template <class F>
  [[nodiscard]] auto first_by(std::size_t count, F key_of) && {
    if constexpr (detail::Projection<F, const T&>) {
      return std::move(*this).group_all().top(count, descending(std::move(key_of))).values();
    } else {
      // A key that needs the context is made once, and goes with its row.
      using Keyed = std::pair<detail::RowResult<F, T>, T>;
      return std::move(*this).key_by(std::move(key_of)).first_by(count, &Keyed::first).values();
    }
  }

  /// Like `sort`, by `less(a, b)`, a strict weak order.
  template <class F>
  [[nodiscard]] Dataset<T> sort_with(F less, SortOptions options = {}) && {
    return std::move(*this).sort_rows(detail::on_decoded<T>(std::move(less)), options);
  }

  /// Hashes the rows to parts by `key_of(row)`, and sorts each part by it.
  template <class F>
  [[nodiscard]] Dataset<T> partial_sort_by(F key_of) && {
    return std::move(*this).key_by(std::move(key_of)).group_by_key().values();
  }

  /// Takes the rows as keys, and writes the SplitPoints that cut them into `parts` equal parts to a new directory.
  /// Too few different keys give fewer parts. `less` is the comparator of the shuffles that will use the points.
  template <class... Less>
  void write_split_points(std::string directory, std::size_t parts, Less... less) && {
    auto keys = std::move(*this).flat_map(detail::KeysAndTheirCount<T>{}).group_by_key().partitions(1);
    const auto save = [&](auto shuffle) {
      std::move(shuffle)
          .template reduce<std::string>(detail::SplitPointPicker<T>{detail::checked_partition_count(parts)})
          .write(std::move(directory), TextFormat{Compression::none});
    };
    if constexpr (sizeof...(Less) == 0) {
      save(std::move(keys));
    } else {
      save(std::move(keys).order_by([less...](const std::optional<T>& a, const std::optional<T>& b) mutable {
        return b && (!a || (less(*a, *b), ...));
      }));
    }
  }

  /// Brings the rows to the driver, whose memory they have to fit in.
  [[nodiscard]] Collected<T> collect() && {
    detail::require_encodable<T>();
    const auto kept = detail::KeptShuffle::make(detail::KeptShuffle::Where::driver);
    this->template shuffle_into<detail::ShuffleSink<T, detail::AllValue<T>>>("collect",
                                                                             {.partitions = 1, .kept = kept});
    return Collected<T>(kept);
  }

  /// For the driver: the number of rows; the rows folded as by `reduce_by_key`; and their `aggregate`.
  [[nodiscard]] Total<std::int64_t> count() && {
    return std::move(*this).map([](const T& /*row*/) { return std::int64_t{1}; }).total(std::plus{});
  }
  template <class F>
  [[nodiscard]] auto total(F function) && {
    return Total(std::move(*this).group_all().fold(std::move(function)).collect());
  }
  template <class... Parts>
  [[nodiscard]] auto aggregate_all(Parts... parts) && {
    return Total(std::move(*this).group_all().aggregate(std::move(parts)...).collect());
  }

  /// Keeps the pairs for the session's later jobs.
  [[nodiscard]] auto cache() && {
    require_pairs();
    const auto kept = detail::KeptShuffle::make(detail::KeptShuffle::Where::workers);
    static_cast<void>(this->shuffle_by_key("cache", this->stored_partitions(), kept, false));
    return Cached<typename T::first_type, typename T::second_type>(kept);
  }

  /// Writes the rows to part files in a new directory, in one of the formats of mr/output_formats.hpp.
  template <class Format>
  void write(std::string directory, Format format) && {
    detail::require_encodable<T>();
    this->template end_in_output<detail::FileSink<T, Format>>(std::move(directory), std::move(format));
  }

  /// The same in the folder of that directory that `folder_of(row)` returns: an mr::Folder, or a value that names one.
  /// Each folder's rows keep their order.
  template <class Format, class F>
  void write(std::string directory, Format format, F folder_of) && {
    detail::require_encodable<T>();
    const detail::OutputId output =
        std::move(*this)
            .template then<T>(detail::FolderStep<F>{{std::move(folder_of)}})
            .template end_in_output<detail::FolderSink<T, Format>>(std::move(directory), std::move(format));
    plan_->outputs_in_folders.push_back(output);
  }

  /// Short for `write(directory, TextFormat{})`: lines of tab-separated fields.
  void write_text(std::string directory) && { std::move(*this).write(std::move(directory), TextFormat{}); }

  // On a variable, each of the above continues from the one shared computation of its rows.
  // clang-format off
  template <class F> [[nodiscard]] auto map(F function) const& { return shared().map(std::move(function)); }
  template <class F> [[nodiscard]] auto filter(F predicate) const& { return shared().filter(std::move(predicate)); }
  template <class F> [[nodiscard]] auto sample(F sampler) const& { return shared().sample(std::move(sampler)); }
  template <class F> [[nodiscard]] auto key_by(F key_of) const& { return shared().key_by(std::move(key_of)); }
  template <class... A> [[nodiscard]] auto aggregate(A... all) const& { return shared().aggregate(std::move(all)...); }
  template <class Out = void, class F> [[nodiscard]] auto flat_map(F function) const& {
    return shared().template flat_map<Out>(std::move(function));
  }
  template <class F> [[nodiscard]] auto map_concurrently(F function, std::size_t threads = 10) const& {
    return shared().map_concurrently(std::move(function), threads);
  }
  template <class F> [[nodiscard]] auto reduce_by_key(F function) const& {
    return shared().reduce_by_key(std::move(function));
  }
  template <class G, class O> [[nodiscard]] auto secondary_sort(G group_of, O order_of) const& {
    return shared().secondary_sort(std::move(group_of), std::move(order_of));
  }
  [[nodiscard]] auto pipe(Command command) const& { return shared().pipe(std::move(command)); }
  [[nodiscard]] auto group_by_key() const& { return shared().group_by_key(); }
  [[nodiscard]] auto keys() const& { return shared().keys(); }
  [[nodiscard]] auto values() const& { return shared().values(); }
  template <class F> [[nodiscard]] auto first_by(std::size_t count, F key_of) const& {
    return shared().first_by(count, std::move(key_of));
  }
  [[nodiscard]] auto distinct() const& { return shared().distinct(); }
  [[nodiscard]] Dataset<T> sort(SortOptions options = {}) const& { return shared().sort(options); }
  template <class F> [[nodiscard]] Dataset<T> sort_by(F key_of, SortOptions options = {}) const& {
    return shared().sort_by(std::move(key_of), options);
  }
  template <class F> [[nodiscard]] Dataset<T> sort_with(F less, SortOptions options = {}) const& {
    return shared().sort_with(std::move(less), options);
  }
  template <class F> [[nodiscard]] Dataset<T> partial_sort_by(F key_of) const& {
    return shared().partial_sort_by(std::move(key_of));
  }
  template <class... Less> void write_split_points(std::string directory, std::size_t parts, Less... less) const& {
    shared().write_split_points(std::move(directory), parts, std::move(less)...);
  }
  template <class Format, class... F> void write(std::string directory, Format format, F... folder_of) const& {
    shared().write(std::move(directory), std::move(format), std::move(folder_of)...);
  }
  void write_text(std::string directory) const& { shared().write_text(std::move(directory)); }
  template <class Others> [[nodiscard]] auto join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().join(std::forward<Others>(others), strategy);
  }
  template <class Others> [[nodiscard]] auto left_join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().left_join(std::forward<Others>(others), strategy);
  }
  template <class Others> [[nodiscard]] auto right_join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().right_join(std::forward<Others>(others), strategy);
  }
  template <class Others> [[nodiscard]] auto full_join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().full_join(std::forward<Others>(others), strategy);
  }
  template <class Others> [[nodiscard]] auto semi_join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().semi_join(std::forward<Others>(others), strategy);
  }
  template <class Others> [[nodiscard]] auto anti_join(Others&& others, JoinStrategy strategy = {}) const& {
    return shared().anti_join(std::forward<Others>(others), strategy);
  }
  template <class F> [[nodiscard]] auto map_values(F function) const& {
    return shared().map_values(std::move(function));
  }
  [[nodiscard]] Collected<T> collect() const& { return shared().collect(); }
  [[nodiscard]] Total<std::int64_t> count() const& { return shared().count(); }
  template <class F> [[nodiscard]] auto total(F function) const& { return shared().total(std::move(function)); }
  template <class... Parts> [[nodiscard]] auto aggregate_all(Parts... parts) const& {
    return shared().aggregate_all(std::move(parts)...);
  }
  [[nodiscard]] auto cache() const& { return shared().cache(); }
  // clang-format on

 private:
  template <class, class, class...>
  friend class Dataset;
  template <class, class, class...>
  friend class detail::DatasetCore;
  template <class, class>
  friend class Grouped;
  template <class, class...>
  friend class Cogrouped;

  template <std::size_t Index>
  auto half_of_pairs() && {
    require_pairs();
    return std::move(*this).map([](const T& pair) -> const auto& { return std::get<Index>(pair); });
  }

  /// Just the keys of the pairs, for a join that needs no more.
  auto keys_only() && {
    return std::move(*this).map_values([](const typename T::second_type& /*value*/) { return detail::Nothing{}; });
  }

  auto group_all() && {
    return std::move(*this).key_by([](const T& /*row*/) { return detail::Nothing{}; }).group_by_key().partitions(1);
  }

  Dataset<T> sort_rows(detail::KeyTest less, SortOptions options) && {
    if constexpr (detail::kTraits<T>.has_floats) {
      // As a key alone, the row would lose the sign of its zeros.
      return std::move(*this)
          .key_by([](const T& row) -> const T& { return row; })
          .template sort_as<detail::ValueUnderKey<T, T>>(std::move(less), options);
    } else {
      return std::move(*this).template sort_as<detail::AllKey<T>>(std::move(less), options);
    }
  }
};

}  // namespace mr
