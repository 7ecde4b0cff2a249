#include "task/attempt.hpp"

#include <algorithm>
#include <chrono>

#include "formats/split_reader.hpp"
#include "join/merge_join.hpp"
#include "join/merged_parts.hpp"
#include "join/probe.hpp"
#include "options/machine.hpp"
#include "shuffle/map_output.hpp"
#include "shuffle/reduce_input.hpp"
#include "storage/store.hpp"
#include "task/attempt_outputs.hpp"
#include "task/cpu_clock.hpp"
#include "task/open_folders.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kTableShares = 3;
constexpr std::chrono::milliseconds kProgressInterval(250);

thread_local const Scope* running_here = nullptr;

bool is_reduce(const TaskSpec& spec) { return std::holds_alternative<ShuffleInput>(spec.inputs.at(0)); }

/// A slot's memory goes in equal shares to each merge, join and batch, and to an output's open folders and their
/// backlog. Aggregation tables get larger ones.
std::size_t memory_share(const TaskSpec& spec, const Workspace& workspace) {
  std::size_t shares = (is_reduce(spec) ? spec.inputs.size() : 0) + (spec.inputs.size() > 1 ? 1 : 0);
  for (const ShuffleTarget& target : spec.shuffles)
    shares += 1 + (workspace.plan.shuffles[target.shuffle].has_table ? kTableShares : 0);
  for (const FileTarget& target : spec.files)
    shares += std::ranges::count(workspace.plan.outputs_in_folders, target.output) == 0 ? 0U : 2U;
  const std::size_t slot = std::min(spec.slot_bytes, workspace.limits.slot_bytes);
  const auto reads_s3 = [](const TaskInput& input) {
    const auto* const split = std::get_if<Split>(&input);
    return split != nullptr &&
           std::ranges::any_of(*split, [](const Segment& part) { return is_in_s3(part.file.path); });
  };
  // Each reader of S3 fetches an eighth ahead.
  const auto eighths =
      static_cast<std::size_t>(std::min<std::ptrdiff_t>(std::ranges::count_if(spec.inputs, reads_s3), 6));
  return (slot - slot / 8 * eighths) / std::max<std::size_t>(shares, 1);
}

class Attempt final : public Task, public TaskMemory {
 public:
  using Clock = std::chrono::steady_clock;

  Attempt(const TaskSpec& spec, Workspace& workspace, Exchange& exchange, AttemptReport& report)
      : Task(spec.id, spec.stage_tasks, workspace.job, workspace.pulse),
        spec_(spec),
        workspace_(workspace),
        exchange_(exchange),
        report_(report) {
    is_map = !is_reduce(spec);
    running_here = this;
  }
  ~Attempt() override { running_here = nullptr; }

  void run() {
    open_outputs();
    const Consumers first = make_operators();
    std::visit([&](const auto& source) { read(source, first); }, workspace_.plan.nodes[spec_.nodes.front()].work);
    for (auto& [node, step] : operators_) step->close();
    operators_.clear();
    finish_outputs();
    counters.add_to(report_.counters);
  }

  [[nodiscard]] std::string failure_place() const {
    return !failed_at.empty() ? failed_at : files_ ? files_->place() : "";
  }

  [[nodiscard]] RowPlace reader_place() const override { return files_ ? files_->row_place() : RowPlace{}; }
  [[nodiscard]] Buffer allocate(std::size_t size) override { return workspace_.pool.allocate(size); }
  [[nodiscard]] const MemoryLimits& limits() const override { return workspace_.limits; }
  [[nodiscard]] std::size_t table_bytes() const override { return kTableShares * share_; }
  [[nodiscard]] BatchWriter& shuffle_writer(ShuffleId shuffle) override { return *writers_.at(shuffle); }
  [[nodiscard]] OutputPart& output_part(OutputId output) override { return outputs_.part(output); }

  [[nodiscard]] std::unique_ptr<OpenFolders> open_folders(OutputId output) override {
    // Half of the descriptors are left for all else.
    const std::size_t most_files = allow_many_open_files() / 2 / limits().slots / spec_.files.size();
    return make_open_folders(outputs_.part(output), most_files, share_,
                             std::make_unique<LocalSort>(share_, workspace_, *this, exchange_, report_.tally));
  }

  [[nodiscard]] std::optional<FileRange> only_input() const override {
    const auto* const split = std::get_if<Split>(&spec_.inputs.front());
    if (split == nullptr || split->size() != 1 || spec_.inputs.size() != 1) return std::nullopt;
    const Segment& segment = split->front();
    return FileRange{segment.file.name, segment.file.uri(), segment.start, segment.length()};
  }

  void add_to_output(const std::string& path, const std::string& name) override { outputs_.add_copy(path, name); }

  void admit_record(std::size_t size) override {
    if (size > limits().large_record && !std::exchange(has_store_, true)) exchange_.borrow_store();
  }

  void settle() override {
    for (auto& [node, step] : operators_) step->settle();
    show_life();
  }

  void show_progress() override {
    constexpr int kTimesItsCost = 200;
    constexpr std::size_t kMostCountersInProgress = 10'000;
    const Clock::time_point now = Clock::now();
    if (now < progress_due_) return;
    Progress progress{{.id = id, .tally = report_.tally, .counters = report_.counters}};
    // More than anyone watches would only cost time and memory.
    if (counters.size() <= kMostCountersInProgress) counters.add_to(progress.so_far.counters);
    add_remarks(progress.so_far);
    progress.share =
        files_ ? files_->share_read() : static_cast<double>(blocks_read_) / static_cast<double>(blocks_due_ + 1);
    exchange_.send_progress(progress);
    progress_due_ = now + std::max<Clock::duration>(kProgressInterval, kTimesItsCost * (Clock::now() - now));
  }

  /// What is of interest however the attempt ends.
  void add_remarks(AttemptReport& report) const {
    report.log = pulse.log();
    report.status = pulse.status();
    report.peak_memory = workspace_.pool.peak();
  }

  void count(Builtin counter, std::uint64_t amount) override { report_.tally[counter] += amount; }

  void count_output(std::uint64_t records, std::uint64_t shuffled_bytes) override {
    count(is_reduce(spec_) ? Builtin::REDUCE_OUTPUT_RECORDS : Builtin::MAP_OUTPUT_RECORDS, records);
    count(Builtin::MAP_OUTPUT_BYTES, shuffled_bytes);
  }

 private:
  void open_outputs() {
    for (const ShuffleTarget& target : spec_.shuffles) {
      const Shuffle& shuffle = workspace_.plan.shuffles.at(target.shuffle);
      writers_[target.shuffle] = &shuffles_.emplace_back(spec_, target, shuffle, share_, *this, exchange_, report_);
    }
  }

  /// Makes and opens each operator after the ones that it feeds. Returns those that the source feeds.
  Consumers make_operators() {
    std::map<NodeId, Consumers> consumers;
    for (std::size_t i = spec_.nodes.size() - 1; i > 0; --i) {
      const NodeId node = spec_.nodes[i];
      const auto* chain = std::get_if<Chain>(&workspace_.plan.nodes[node].work);
      Operator& made = *(operators_[node] = chain != nullptr ? chain->make(*this, consumers[node])
                                                             : make_probe(node, consumers[node]));
      made.open();
      if (chain == nullptr) continue;
      for (const NodeId input : chain->inputs) consumers[input].insert(consumers[input].begin(), &made);
    }
    return consumers[spec_.nodes.front()];
  }

  std::unique_ptr<Operator> make_probe(NodeId node, const Consumers& consumers) {
    const ProbeSpec& spec = *std::find_if(spec_.probes.begin(), spec_.probes.end(),
                                          [&](const ProbeSpec& probe) { return probe.join == node; });
    const std::vector<ShuffleId>& sides = workspace_.plan.nodes[node].reads;
    const ShuffleId built = sides[spec.table_side];
    const std::shared_ptr<BroadcastTable> table = tables_[built] =
        workspace_.tables.get(built, spec.edition, spec.partitions);
    // Nothing else in the slot has taken much memory yet.
    table->build(
        id.task,
        [&](std::uint32_t partition) {
          return open({built, KeyPartition{partition}}, limits().slot_bytes, no_meter());
        },
        [this](std::size_t size) { return allocate_in_store(size); }, pulse);
    const auto& join = std::get<JoinSource>(workspace_.plan.nodes[node].work);
    auto probe = std::make_unique<Probe>(table, spec.table_side, join.rules, join.make(*this, consumers), *this, *this,
                                         report_.tally);
    writers_[sides[1 - spec.table_side]] = probe.get();
    return probe;
  }

  /// Tables have first call on the store's memory.
  Buffer allocate_in_store(std::size_t size) {
    if (std::optional<Buffer> buffer = workspace_.pool.allocate_stored(size)) return *std::move(buffer);
    exchange_.evict_store();
    return workspace_.pool.allocate_stored_anyway(size);
  }

  std::unique_ptr<RecordStream> open(const ShuffleInput& input, std::size_t memory, const BlockMeter& meter) {
    return open_reduce_input(input, memory, workspace_, *this, exchange_, report_, meter);
  }

  /// Gives `use` a stream for each of the task's shuffles.
  void read_shuffles(const std::function<void(std::span<RecordStream* const>)>& use) {
    std::vector<std::unique_ptr<RecordStream>> owned;
    std::vector<RecordStream*> streams;
    for (const TaskInput& input : spec_.inputs)
      streams.push_back(owned.emplace_back(open(std::get<ShuffleInput>(input), share_, meter_)).get());
    use(streams);
    for (const RecordStream* stream : streams) count(Builtin::REDUCE_INPUT_RECORDS, stream->count());
  }

  void read(const FileSource& source, const Consumers& consumers) {
    SplitReader::Reject reject;
    if (outputs_.takes_rejects())
      reject = [this](const auto& place, const std::string& text) { outputs_.reject(*this, place, text); };
    source.read(files_.emplace(std::get<Split>(spec_.inputs.at(0)), *this, pulse, row, std::move(reject)), *this,
                consumers);
    files_->add_counts(report_.tally);
    report_.findings = std::move(files_->findings);
    files_.reset();
  }

  void read(const MemorySource& source, const Consumers& consumers) {
    const auto& range = std::get<RowRange>(spec_.inputs.at(0));
    source.read(range.first, range.end, *this, consumers);
    count(Builtin::MAP_INPUT_RECORDS, range.end - range.first);
  }

  void read(const MergeSource& source, const Consumers& consumers) {
    const std::unique_ptr<RecordStream> records =
        open_merged_parts(source.tree, spec_, share_, workspace_, *this, report_.tally);
    source.make(*this, consumers)->read(std::array{records.get()});
    report_.tally[Builtin::REDUCE_INPUT_GROUPS] = 0;  // It is a map task.
  }

  void read(const ShuffleSource& source, const Consumers& consumers) {
    const std::unique_ptr<SortedReader> reducer = source.make(*this, consumers);
    reducer->open();
    read_shuffles([&](std::span<RecordStream* const> streams) { reducer->read(streams); });
    reducer->close();
  }

  void read(const JoinSource& source, const Consumers& consumers) {
    const std::unique_ptr<MatchReader> rows = source.make(*this, consumers);
    read_shuffles([&](std::span<RecordStream* const> sides) {
      MergeJoin join(*sides[kLeft], *sides[kRight], source.rules, share_, workspace_, report_.tally);
      while (const Match* match = join.next()) rows->read(*match);
    });
  }

  static void read(const Chain& /*chain*/, const Consumers& /*consumers*/) {
    throw Error("a task has to start with a source.");
  }

  void finish_outputs() {
    for (MapOutput& shuffle : shuffles_) shuffle.finish();
    outputs_.finish();
    for (const auto& [shuffle, table] : tables_) report_.tables.push_back({shuffle, table->matched_rows()});
  }

  const TaskSpec& spec_;
  Workspace& workspace_;
  Exchange& exchange_;
  AttemptReport& report_;
  const std::size_t share_ = memory_share(spec_, workspace_);
  bool has_store_ = false;

  Clock::time_point progress_due_ = Clock::now() + kProgressInterval;
  std::size_t blocks_due_ = 0;
  std::size_t blocks_read_ = 0;
  const BlockMeter meter_ = [this](std::size_t due, std::size_t read) {
    blocks_due_ += due;
    blocks_read_ += read;
    show_progress();
  };

  std::optional<SplitReader> files_;
  std::deque<MapOutput> shuffles_;
  std::map<ShuffleId, BatchWriter*> writers_;
  std::map<ShuffleId, std::shared_ptr<BroadcastTable>> tables_;
  AttemptOutputs outputs_{spec_, workspace_, *this, report_};
  std::map<NodeId, std::unique_ptr<Operator>> operators_;
};

}  // namespace

void Scope::add_to_output(const std::string& /*path*/, const std::string& name) {
  throw Error(name + ": a combiner may run any number of times, so it cannot add a file to the output.");
}

void Scope::show_life() {
  pulse.check();
  show_progress();
}

const Scope* attempt_on_this_thread() { return running_here; }

AttemptReport run_attempt(const TaskSpec& spec, Workspace& workspace, Exchange& exchange) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const std::uint64_t cpu_start = thread_cpu_milliseconds();
  AttemptReport report{spec.id};
  Attempt attempt(spec, workspace, exchange, report);
  try {
    attempt.run();
  } catch (...) {
    AttemptReport failed{spec.id, current_failure([&] { return attempt.failure_place(); })};
    attempt.add_remarks(failed);
    return failed;
  }
  attempt.add_remarks(report);
  const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
  report.tally[is_reduce(spec) ? Builtin::MILLIS_REDUCES : Builtin::MILLIS_MAPS] +=
      static_cast<std::uint64_t>(elapsed.count());
  report.tally[Builtin::CPU_MILLISECONDS] += thread_cpu_milliseconds() - cpu_start;
  return report;
}

}  // namespace mr::detail
