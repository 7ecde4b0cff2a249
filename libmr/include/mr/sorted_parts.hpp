/// Joins of files that are already partitioned and sorted alike, for Job::merge. They need no shuffle.
#pragma once

#include <mr/detail/merge_tree.hpp>
#include <mr/detail/parsers.hpp>
#include <mr/detail/sinks.hpp>
#include <mr/input.hpp>

namespace mr {

/// Pairs that come in sorted parts: files, or a join of such sources.
template <class K, class V>
struct SortedSource {
  detail::MergeTree tree;
};

namespace detail {

/// Reads what `format` wrote, from the front of `line`, which has no value once its last field is taken.
template <class T, bool Last>
T parse_fields(std::optional<std::string_view>& line) {
  if constexpr (Coded<T> && !TimePoint<T>) {
    const std::string_view rest = line.value_or("");
    std::optional<T> value = Codec<T>::parse(parse_fields<TextForm<T>, Last>(line));
    if (!value) fail_to_parse(rest, expectation<T>());
    return *std::move(value);
  } else if constexpr (Reversed<T>) {
    return T{parse_fields<decltype(T::value), Last>(line)};
  } else if constexpr (Product<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return T{parse_fields<Field<T, I>, (Last && I + 1 == sizeof...(I))>(line)...};
    }
    (FieldIndexes<T>{});
  } else {
    return parse_field<T>(take_field(line, Last));
  }
}

template <class K, class V, class... Vs>
SortedSource<K, V> joined(MergeTree::Kind kind, SortedSource<K, Vs>... sources) {
  static_assert(sizeof...(Vs) >= 2, "A join takes two sources or more.");
  return {{.kind = kind, .holds_null = null_test<K>(), .sources = {std::move(sources.tree)...}}};
}

template <class K, class V, class MakeParser, class... Partitioner>
SortedSource<K, V> sorted_source(FileList list, MakeParser make_parser, Partitioner... partitioner) {
  require_encodable<std::pair<K, V>>();
  MergeTree tree{.files = std::move(list)};
  tree.open = [make_parser](SplitFiles& files) -> MergeTree::EncodeNext {
    return [&files, parser = make_parser(files), rows = std::span<const std::pair<K, V>>()](ByteSink& out) mutable {
      if (++files.row >= rows.size()) {
        rows = parser.next_batch();
        files.row = 0;
      }
      if (rows.empty()) return std::optional<std::string_view>();
      // Values are joined by writing one after another, so none is encoded as the last.
      return std::optional(
          append_record(out, rows[files.row].first, std::pair<const V&, Nothing>(rows[files.row].second, {})).key());
    };
  };
  tree.partition_of = [partitioner...](std::string_view key, std::uint32_t parts) mutable -> std::int64_t {
    if constexpr (sizeof...(Partitioner) == 0) {
      return hash_partition(key, parts);
    } else {
      DecodedText text;
      return static_cast<std::int64_t>((partitioner(decode<Role::key, K>(key, text), parts), ...));
    }
  };
  return {std::move(tree)};
}

}  // namespace detail

/// The part files of an earlier job that wrote pairs of these types with write_text. `partitioner(key, count)` is
/// the one that it had, if not the default. Each key is checked to be in order and in its part.
template <class K, class V, class... Partitioner>
SortedSource<K, V> sorted_parts(Input input, Partitioner... partitioner) {
  const auto parse = [](detail::SplitFiles& files) {
    return detail::converter<std::pair<K, V>>(files, files.lines(), [](std::optional<std::string_view> line) {
      return std::optional(detail::parse_fields<std::pair<K, V>, true>(line));
    });
  };
  return detail::sorted_source<K, V>({std::move(input)}, parse, partitioner...);
}

/// The same for SequenceFiles and MapFiles. Those of a Hadoop job usually need mr::hadoop_hash.
template <class K, class V, class... Partitioner>
SortedSource<K, V> sorted_sequence_parts(Input input, Partitioner... partitioner) {
  return detail::sorted_source<K, V>({std::move(input), detail::FileList::Kind::sequence}, detail::parse_sequence<K, V>,
                                     partitioner...);
}

/// The same for record files.
template <class K, class V, class... Partitioner>
SortedSource<K, V> sorted_record_parts(Input input, Partitioner... partitioner) {
  return detail::sorted_source<K, V>({std::move(input), detail::FileList::Kind::bytes},
                                     detail::parse_records<std::pair<K, V>>, partitioner...);
}

/// The keys that every source has. Repeated keys give the cross product, with the last source varying fastest.
template <class K, class... Vs>
SortedSource<K, std::tuple<Vs...>> inner(SortedSource<K, Vs>... sources) {
  return detail::joined<K, std::tuple<Vs...>>(detail::MergeTree::Kind::inner, std::move(sources)...);
}

/// The keys that any source has.
template <class K, class... Vs>
SortedSource<K, std::tuple<std::optional<Vs>...>> outer(SortedSource<K, Vs>... sources) {
  return detail::joined<K, std::tuple<std::optional<Vs>...>>(detail::MergeTree::Kind::outer, std::move(sources)...);
}

/// For each key, the values of the last source that has it.
template <class K, class V, std::same_as<V>... Vs>
SortedSource<K, V> overriding(SortedSource<K, V> first, SortedSource<K, Vs>... later) {
  return detail::joined<K, V>(detail::MergeTree::Kind::overriding, std::move(first), std::move(later)...);
}

}  // namespace mr
