#include "task/attempt.hpp"

#include <fmt/core.h>

#include <chrono>

#include "formats/line_reader.hpp"
#include "formats/text_writer.hpp"
#include "shuffle/map_output.hpp"
#include "shuffle/reduce_input.hpp"
#include "task/cpu_clock.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kTableShares = 3;

/// A slot's memory goes in equal shares to the merge and each batch, and in larger ones to aggregation tables.
std::size_t memory_share(const Stage& stage, const Workspace& workspace) {
  std::size_t shares = stage.reads ? 1 : 0;
  for (const ShuffleId shuffle : stage.shuffles)
    shares += 1 + (workspace.plan.shuffles[shuffle].has_table ? kTableShares : 0);
  return workspace.limits.slot_bytes / std::max<std::size_t>(shares, 1);
}

class Attempt final : public Task, public TaskMemory {
 public:
  Attempt(const TaskSpec& spec, Workspace& workspace, Exchange& exchange, AttemptReport& report)
      : Task(spec.id, spec.stage_tasks, workspace.config),
        spec_(spec),
        stage_(workspace.stages.at(spec.id.stage)),
        workspace_(workspace),
        exchange_(exchange),
        report_(report) {}

  void run() {
    open_outputs();
    const Consumers first = make_chains();
    const Node& source = workspace_.plan.nodes[stage_.nodes.front()];
    if (const auto* text = std::get_if<TextSource>(&source.work)) {
      read_text(*text, first);
    } else {
      read_shuffle(std::get<ShuffleSource>(source.work), first);
    }
    for (auto& [node, chain] : chains_) chain->close();
    chains_.clear();
    finish_outputs();
    counters.add_to(report_.counters);
  }

  [[nodiscard]] std::string failure_place() const {
    if (earlier_row && earlier_row->file.empty()) return "";
    if (!failed_at.empty()) return failed_at;
    if (earlier_row) return fmt::format("{} at byte {}", earlier_row->file, earlier_row->offset);
    return lines_ ? lines_->place(row) : "";
  }

  [[nodiscard]] RowPlace reader_place() const override {
    return lines_ ? RowPlace{lines_->file(), lines_->offset(row)} : RowPlace{};
  }
  [[nodiscard]] Buffer allocate(std::size_t size) override { return workspace_.pool.allocate(size); }
  [[nodiscard]] const MemoryLimits& limits() const override { return workspace_.limits; }
  [[nodiscard]] std::size_t table_bytes() const override { return kTableShares * share_; }
  [[nodiscard]] BatchWriter& shuffle_writer(ShuffleId shuffle) override { return shuffles_.at(shuffle); }
  [[nodiscard]] ByteSink& text_writer(OutputId output) override { return files_.at(output); }

  void admit_record(std::size_t size) override {
    if (size > limits().large_record && !std::exchange(has_store_, true)) exchange_.borrow_store();
  }

  void settle() override {
    for (auto& [node, chain] : chains_) chain->settle();
    if (workspace_.cancelled) throw Cancelled();
  }

  void count(Builtin counter, std::uint64_t amount) override { report_.tally[counter] += amount; }

  void count_output(std::uint64_t records, std::uint64_t shuffled_bytes) override {
    count(stage_.reads ? Builtin::REDUCE_OUTPUT_RECORDS : Builtin::MAP_OUTPUT_RECORDS, records);
    count(Builtin::MAP_OUTPUT_BYTES, shuffled_bytes);
  }

 private:
  void open_outputs() {
    for (const ShuffleTarget& target : spec_.shuffles)
      shuffles_.try_emplace(target.shuffle, spec_, target, workspace_.plan.shuffles.at(target.shuffle), share_, *this,
                            exchange_, report_);
    for (const FileTarget& target : spec_.files) {
      files_.try_emplace(target.output, target.path, workspace_.plan.outputs.at(target.output), *this,
                         workspace_.cancelled);
    }
  }

  /// Makes and opens each chain after the ones that it feeds. Returns those that the source feeds.
  Consumers make_chains() {
    std::map<NodeId, Consumers> consumers;
    for (std::size_t i = stage_.nodes.size() - 1; i > 0; --i) {
      const NodeId node = stage_.nodes[i];
      const auto& chain = std::get<Chain>(workspace_.plan.nodes[node].work);
      Operator& made = *(chains_[node] = chain.make(*this, consumers[node]));
      made.open();
      consumers[chain.input].insert(consumers[chain.input].begin(), &made);
    }
    return consumers[stage_.nodes.front()];
  }

  void read_text(const TextSource& source, const Consumers& consumers) {
    LineReader& lines = lines_.emplace(std::get<Split>(spec_.inputs.at(0)), *this, workspace_.cancelled);
    source.read(lines, *this, consumers);
    count(Builtin::BYTES_READ, lines.bytes_read());
    count(Builtin::FILE_BYTES_READ, lines.bytes_read());
    lines_.reset();
  }

  void read_shuffle(const ShuffleSource& source, const Consumers& consumers) {
    const std::unique_ptr<SortedReader> reducer = source.make(*this, consumers);
    reducer->open();
    const auto& input = std::get<ShuffleInput>(spec_.inputs.at(0));
    const std::unique_ptr<RecordStream> records =
        open_reduce_input(input, share_, workspace_, *this, exchange_, report_);
    reducer->read(*records);
    reducer->close();
    count(Builtin::REDUCE_INPUT_RECORDS, records->count());
  }

  void finish_outputs() {
    for (auto& [shuffle, writer] : shuffles_) writer.finish();
    for (auto& [output, writer] : files_) {
      const std::uint64_t size = writer.finish();
      count(Builtin::BYTES_WRITTEN, size);
      count(Builtin::FILE_BYTES_WRITTEN, size);
    }
  }

  const TaskSpec& spec_;
  const Stage& stage_;
  Workspace& workspace_;
  Exchange& exchange_;
  AttemptReport& report_;
  const std::size_t share_ = memory_share(stage_, workspace_);
  bool has_store_ = false;

  std::optional<LineReader> lines_;
  std::map<ShuffleId, MapOutput> shuffles_;
  std::map<OutputId, TextWriter> files_;
  std::map<NodeId, std::unique_ptr<Operator>> chains_;
};

}  // namespace

AttemptReport run_attempt(const TaskSpec& spec, Workspace& workspace, Exchange& exchange) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const std::uint64_t cpu_start = thread_cpu_milliseconds();
  AttemptReport report{spec.id};
  Attempt attempt(spec, workspace, exchange, report);
  try {
    attempt.run();
  } catch (...) {
    return {spec.id, current_failure([&] { return attempt.failure_place(); })};
  }
  const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
  report.tally[workspace.stages[spec.id.stage].reads ? Builtin::MILLIS_REDUCES : Builtin::MILLIS_MAPS] +=
      static_cast<std::uint64_t>(elapsed.count());
  report.tally[Builtin::CPU_MILLISECONDS] += thread_cpu_milliseconds() - cpu_start;
  return report;
}

}  // namespace mr::detail
