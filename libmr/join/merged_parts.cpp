#include "join/merged_parts.hpp"

#include <fmt/core.h>
#include <mr/detail/sinks.hpp>

#include "formats/split_reader.hpp"
#include "join/merge_join.hpp"

namespace mr::detail {
namespace {

/// A stream of records that are written one by one.
class WrittenStream : public RecordStream {
 public:
  explicit WrittenStream(MemoryPool& pool) : out_(pool) {}

  std::size_t fill(std::span<SortedRecord> batch) final {
    constexpr std::size_t kBatchBytes = 32 << 10;
    out_.clear();
    std::size_t count = 0;
    for (std::size_t start = 0; count < batch.size() && start < kBatchBytes && write_next(out_);
         start = out_.bytes().size()) {
      const std::string_view key = read_record(out_.bytes().data() + start).key();
      const int order = last_key_ ? key.compare(*last_key_) : 1;
      if (order < 0) fail_unsorted();
      if (order > 0) last_key_ = key;
      batch[count++].repeats_key = order == 0;
    }
    const char* at = out_.bytes().data();
    for (Record& record : batch.first(count)) at = (record = read_record(at)).end();
    return count;
  }

 private:
  /// False at the end.
  virtual bool write_next(ByteSink& out) = 0;
  virtual void fail_unsorted() const {}

  MemorySink out_;
  std::optional<std::string> last_key_;
};

class PartStream final : public WrittenStream {
 public:
  /// Keys are checked against the partitioner of the tree's `first` files too, so that all sources agree.
  PartStream(const MergeTree& files, const MergeTree& first, const Split& split, const TaskSpec& task,
             Workspace& workspace, TaskMemory& memory, Tally& tally)
      : WrittenStream(workspace.pool),
        files_(files),
        first_partition_of_(&first == &files ? nullptr : first.partition_of),
        task_(task),
        tally_(tally),
        reader_(split, memory, workspace.pulse, row_),
        encode_next_(files.open(reader_)) {}
  ~PartStream() override { reader_.add_counts(tally_); }

 private:
  bool write_next(ByteSink& out) override try {
    const std::optional<std::string_view> next = encode_next_(out);
    if (!next) return false;
    ++tally_[Builtin::MAP_INPUT_RECORDS];
    const std::string_view key = *next;
    const std::int64_t part = files_.partition_of(key, task_.stage_tasks);
    if (part == task_.id.task) {
      if (!first_partition_of_ || first_partition_of_(key, task_.stage_tasks) == part) return true;
      throw Error(
          "the merge's first source would have this key in another part: they have different partitioners.\nUse "
          "join().");
    }
    throw Error(
        fmt::format("this key belongs in part {} of {}, not in part {}: the file is partitioned differently.\n"
                    "Give sorted_parts() the key type and the partitioner that it was written with, or use join().",
                    part, task_.stage_tasks, task_.id.task));
  } catch (...) {
    throw RelayedFailure(current_failure([this] { return reader_.place(); }));
  }

  void fail_unsorted() const override {
    throw PlacedError(reader_.place() +
                      ": this key is less than the one before it: the file is not sorted.\n"
                      "Give sorted_parts() the key type that it was written with, or use join().");
  }

  MergeTree files_;
  decltype(MergeTree::partition_of) first_partition_of_;
  const TaskSpec& task_;
  Tally& tally_;
  std::size_t row_ = 0;
  SplitReader reader_;
  MergeTree::EncodeNext encode_next_;
};

/// The join of a tree's first sources, `left`, with its next.
class JoinedStream final : public WrittenStream {
 public:
  JoinedStream(const MergeTree& tree, std::size_t left_sources, std::unique_ptr<RecordStream> left,
               std::unique_ptr<RecordStream> right, std::size_t memory_share, Workspace& workspace, Tally& tally)
      : WrittenStream(workspace.pool),
        is_outer_(tree.kind == MergeTree::Kind::outer),
        left_sources_(left_sources),
        left_(std::move(left)),
        right_(std::move(right)),
        join_(*left_, *right_, rules_of(tree), memory_share, workspace, tally) {}

 private:
  static JoinRules rules_of(const MergeTree& tree) {
    const bool keeps = tree.kind != MergeTree::Kind::inner;
    return {tree.kind == MergeTree::Kind::overriding ? JoinRules::OnMatch::right_rows : JoinRules::OnMatch::pairs,
            {keeps, keeps},
            tree.holds_null};
  }

  bool write_next(ByteSink& out) override {
    const Match* const match = join_.next();
    if (match == nullptr) return false;
    value_.clear();
    for (const std::size_t side : {kLeft, kRight}) {
      const std::optional<std::string_view>& value = match->values[side];
      // The left of a later step of an outer join is already a list of optionals.
      const std::size_t sources = side == kLeft ? left_sources_ : 1;
      if (is_outer_ && (!value || sources == 1)) value_.append(sources, value ? '\1' : '\0');
      value_ += value.value_or("");
    }
    append_record(out, match->key, value_);
    return true;
  }

  bool is_outer_;
  std::size_t left_sources_;
  std::unique_ptr<RecordStream> left_;
  std::unique_ptr<RecordStream> right_;
  MergeJoin join_;
  std::string value_;
};

}  // namespace

std::string_view take_field(std::optional<std::string_view>& line, bool last) {
  if (!line) throw Error("the line has too few tab-separated fields.");
  const std::size_t tab = last ? std::string_view::npos : line->find('\t');
  const std::string_view field = line->substr(0, tab);
  line = tab == std::string_view::npos ? std::nullopt : std::optional(line->substr(tab + 1));
  return field;
}

std::unique_ptr<RecordStream> open_merged_parts(const MergeTree& tree, const TaskSpec& task, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Tally& tally) {
  const MergeTree* first = &tree;
  while (first->kind != MergeTree::Kind::files) first = &first->sources.front();
  auto input = task.inputs.begin();
  const std::function<std::unique_ptr<RecordStream>(const MergeTree&)> open =
      [&](const MergeTree& node) -> std::unique_ptr<RecordStream> {
    if (node.kind == MergeTree::Kind::files)
      return std::make_unique<PartStream>(node, *first, std::get<Split>(*input++), task, workspace, memory, tally);
    std::unique_ptr<RecordStream> joined = open(node.sources.front());
    for (std::size_t i = 1; i < node.sources.size(); ++i) {
      joined = std::make_unique<JoinedStream>(node, i, std::move(joined), open(node.sources[i]),
                                              memory_share / task.inputs.size(), workspace, tally);
    }
    return joined;
  };
  return open(tree);
}

}  // namespace mr::detail
