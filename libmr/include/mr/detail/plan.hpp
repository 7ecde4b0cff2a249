/// The logical plan: what a job function builds, in the driver and again in every worker process.
#pragma once

#include <mr/detail/key_order.hpp>
#include <mr/detail/line_source.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/task.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <variant>

namespace mr::detail {

using NodeId = std::uint32_t;

struct TextSource {
  std::vector<std::string> patterns;
  /// Parses all of a task's lines and pushes the rows.
  std::function<void(LineSource&, Task&, Consumers)> read;
};

struct ShuffleSource {
  ShuffleId shuffle;
  std::function<std::unique_ptr<SortedReader>(Task&, Consumers)> make;
};

/// Fused steps. They end in a shuffle, in an output, or else in the nodes that take this one as their input.
struct Chain {
  NodeId input;
  std::optional<ShuffleId> shuffle;
  std::optional<OutputId> output;
  std::function<std::unique_ptr<Operator>(Task&, Consumers)> make;
};

struct Node {
  std::string name;       ///< For people: "map > filter > sort".
  std::string signature;  ///< The types and settings that have to match between processes.
  std::variant<TextSource, ShuffleSource, Chain> work;
};

enum class Partitioning {
  by_key,             ///< Mappers assign each record its partition.
  by_rank,            ///< Partitions are equal slices of the one sorted sequence, cut once all of it is known.
  by_rank_of_groups,  ///< The same, with each cut moved on to the start of a group.
};

struct Shuffle {
  /// With a comparator that is no strict weak order, readers would disagree on the ranks and lose records.
  [[nodiscard]] bool needs_digest() const {
    return partitioning != Partitioning::by_key && (order.less || order.same_group);
  }

  Partitioning partitioning = Partitioning::by_key;
  std::optional<std::uint32_t> partitions{};  ///< If the job fixes their number.
  KeyPartitioner partitioner{};               ///< Unset for the hash of the whole key.
  KeyOrder order{};
  bool has_table = false;  ///< Values are folded in a table, which needs a share of the mapper's memory.
  /// If set, reads each partition of each sorted batch and writes what is to be kept.
  std::function<std::unique_ptr<SortedReader>(Scope&, ByteSink&)> make_combiner{};
};

/// A node comes after its input, and the reader of a shuffle after its writers.
struct Plan {
  std::vector<Node> nodes;
  std::vector<Shuffle> shuffles;
  std::vector<std::string> outputs;  ///< Directories, by OutputId.
  /// By group and counter name; a group's own is under the empty name.
  std::map<std::pair<std::string, std::string>, std::string> display_names;

  NodeId add(Node node);
  ShuffleId add(Shuffle shuffle);
  OutputId add_output(std::string directory);
};

/// Throws UsageError if there cannot be that many.
std::uint32_t checked_partition_count(std::size_t count);

/// Throws an Error that says so.
[[noreturn]] void fail_moved_after_use();

/// "a > b", without the empty names.
std::string join_names(const std::vector<std::string_view>& names);

}  // namespace mr::detail
