/// The logical plan: what a job function builds, in the driver and again in every worker process.
#pragma once

#include <mr/detail/join_rules.hpp>
#include <mr/detail/key_order.hpp>
#include <mr/detail/merge_tree.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/task.hpp>
#include <mr/handles.hpp>
#include <mr/join.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <variant>

namespace mr::detail {

using NodeId = std::uint32_t;

struct FileSource {
  FileList files;
  /// Parses all of a task's files and pushes the rows.
  std::function<void(SplitFiles&, Task&, Consumers)> read;
};

struct MemorySource {
  std::uint64_t rows;
  std::uint64_t bytes;
  /// Pushes the rows from one index up to another.
  std::function<void(std::uint64_t, std::uint64_t, Task&, Consumers)> read;
};

using MakeSortedReader = std::function<std::unique_ptr<SortedReader>(Task&, Consumers)>;

struct MergeSource {
  MergeTree tree;
  MakeSortedReader make;
};

struct ShuffleSource {
  MakeSortedReader make;
};

/// Reads a left and a right shuffle. If one is broadcast, the other's writers run the join in its place.
struct JoinSource {
  JoinRules rules;
  JoinStrategy strategy;
  std::function<std::unique_ptr<MatchReader>(Task&, Consumers)> make;
};

/// Fused steps. They end in a shuffle, in an output, or else in the nodes that take this one as an input.
struct Chain {
  std::vector<NodeId> inputs;
  std::optional<ShuffleId> shuffle;
  std::optional<OutputId> output;
  std::function<std::unique_ptr<Operator>(Task&, Consumers)> make;
};

struct Node {
  std::string name;       ///< For people: "map > filter > sort".
  std::string signature;  ///< The types and settings that have to match between processes.
  std::variant<FileSource, MemorySource, MergeSource, ShuffleSource, JoinSource, Chain> work;
  std::vector<ShuffleId> reads{};
};

/// A comma list of "path" or "path#alias".
struct SideFileList {
  std::string items;
  bool are_archives;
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
  bool combiner_reorders = false;  ///< Then each partition gets its own, and what that writes is sorted again.

  bool shares_partitions = false;  ///< Other shuffles count on having as many.
  /// Its writers' tasks are already its partitions, if they are as many, so that no record has to move.
  bool in_place = false;
  std::shared_ptr<KeptShuffle> kept{};                      ///< If it outlives the job.
  std::shared_ptr<const KeptShuffle> earlier{};             ///< If an earlier job wrote it.
  std::string (*describe_key)(std::string_view) = nullptr;  ///< For people.
};

/// A node comes after its input, and the reader of a shuffle after its writers.
struct Plan {
  std::vector<Node> nodes;
  std::vector<Shuffle> shuffles;
  std::vector<std::string> outputs;  ///< Directories, by OutputId.
  /// By group and counter name; a group's own is under the empty name.
  std::map<std::pair<std::string, std::string>, std::string> display_names;

  std::vector<SideFileList> side_files{};
  std::vector<OutputId> outputs_in_folders{};
  bool has_plain_part_names = false;

  NodeId add(Node node);
  ShuffleId add(Shuffle shuffle);
  OutputId add_output(std::string directory);
};

/// What is known of where a dataset's pairs lie.
struct Placement {
  /// Their task's number is their key's partition in this shuffle, which has the default hash.
  std::optional<ShuffleId> like{};
  bool is_stored = false;  ///< They are just that shuffle's records.

  /// The number of partitions, if it is fixed.
  [[nodiscard]] std::optional<std::uint32_t> partitions(const Plan& plan) const {
    return like ? plan.shuffles[*like].partitions : std::nullopt;
  }
  /// Lets a new shuffle with the default hash leave the pairs where they are, if it can.
  void keep_in_place(Plan& plan, Shuffle& shuffle) const;
};

std::optional<std::uint32_t> first_set(std::initializer_list<std::optional<std::uint32_t>> values);

/// Throws UsageError if the rules rule out the strategy.
void check_strategy(const JoinRules& rules, JoinStrategy strategy);

/// Throws UsageError if there cannot be that many.
std::uint32_t checked_partition_count(std::size_t count);

/// Throws an Error that says so.
[[noreturn]] void fail_moved_after_use();

/// "a > b", without the empty names.
std::string join_names(const std::vector<std::string_view>& names);

}  // namespace mr::detail
