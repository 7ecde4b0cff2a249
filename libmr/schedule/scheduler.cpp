#include "schedule/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "join/broadcast_table.hpp"
#include "join/join_counts.hpp"
#include "schedule/map_tasks.hpp"

namespace mr::detail {
namespace {

bool reads_stream(const TaskInput& input) {
  const auto* split = std::get_if<Split>(&input);
  return split != nullptr &&
         std::any_of(split->begin(), split->end(), [](const Segment& segment) { return segment.file.is_stream; });
}

}  // namespace

Scheduler::Scheduler(const Plan& plan, const Sources& sources, const Options& options, const MemoryLimits& limits)
    : plan_(plan),
      sources_(sources),
      options_(options),
      limits_(limits),
      undecided_(broadcast_candidates(plan, sources.bytes, options.shape.join_strategy)),

      shuffles_(plan.shuffles.size()) {
  for (Stage& stage : stages_of(plan, live_sources(plan), undecided_)) {
    for (const ShuffleId shuffle : stage.shuffles) ++shuffles_[shuffle].writers_left;
    for (const ShuffleId shuffle : stage.reads) ++shuffles_[shuffle].readers_left;
    stages_.push_back({std::move(stage), {}});
  }
  for (ShuffleId id = 0; id < shuffles_.size(); ++id) {
    shuffles_[id].is_shared = plan.shuffles[id].shares_partitions || shuffles_[id].writers_left > 1;
    if (!plan.shuffles[id].earlier) continue;
    shuffles_[id].partitions = plan.shuffles[id].earlier->partitions;
    shuffles_[id].size = plan.shuffles[id].earlier->size;
  }
  for (std::uint32_t number = 0; number < stages_.size(); ++number) {
    for (const ShuffleId shuffle : needs_of(stages_[number].most, plan, undecided_)) {
      if (shuffles_[shuffle].writers_left == 0) continue;
      shuffles_[shuffle].waiting_stages.push_back(number);
      ++stages_[number].needs_left;
    }
    if (stages_[number].needs_left == 0) ready_stages_.insert(number);
  }
  open_ready_stages();
}

std::optional<TaskSpec> Scheduler::start() {
  if (failure_ || running_ == limits_.slots) return std::nullopt;
  for (const std::uint32_t number : open_stages_) {
    StageState& stage = stages_[number];
    const std::optional<AttemptId> id = stage.tasks->start();
    if (!id) continue;
    ++running_;
    ++tally_[stage.shape.reads.empty() ? Builtin::TOTAL_LAUNCHED_MAPS : Builtin::TOTAL_LAUNCHED_REDUCES];
    TaskSpec spec{*id, stage.shape.nodes, inputs_of(*id), {}, {}, {}, stage.input_bytes, stage.tasks->size()};
    for (const ShuffleId shuffle : stage.shape.shuffles) spec.shuffles.push_back(target_for(shuffle, stage));
    for (const OutputId output : stage.shape.outputs) spec.files.push_back({output, {}});
    for (const NodeId join : stage.shape.probes) {
      const std::vector<ShuffleId>& sides = plan_.nodes[join].reads;
      const std::size_t side = broadcasts_.at(join);
      spec.probes.push_back(
          {join, static_cast<std::uint32_t>(side), partitions_of(sides[side]), size_of(sides[side]).runs});
      std::erase_if(spec.shuffles, [&](const ShuffleTarget& target) { return target.shuffle == sides[1 - side]; });
    }
    return spec;
  }
  return std::nullopt;
}

bool Scheduler::finish(AttemptReport report) {
  const AttemptId id = report.id;
  if (id.stage >= stages_.size() || !stages_[id.stage].tasks || !stages_[id.stage].tasks->is_running(id)) return false;
  TaskTable& tasks = *stages_[id.stage].tasks;
  --running_;
  if (options_.shape.fail_first_attempts && id.attempt == 0 && !report.failure)
    report.failure = {Failure::Kind::transient, "failed on purpose."};
  if (report.failure || failure_) {
    tasks.retry(id);
    if (report.failure) retry_or_fail(id, *std::move(report.failure));
    return false;
  }
  tasks.commit(std::move(report));
  note_output(tasks.result(id.task));
  if (tasks.done()) close_stage(id.stage);
  open_ready_stages();
  return true;
}

void Scheduler::fail(Failure failure) {
  if (!failure_) failure_ = std::move(failure);
}

void Scheduler::retry_or_fail(const AttemptId& attempt, Failure failure) {
  const StageState& stage = stages_[attempt.stage];
  const bool is_map = stage.shape.reads.empty();
  ++tally_[is_map ? Builtin::NUM_FAILED_MAPS : Builtin::NUM_FAILED_REDUCES];
  std::string remark;
  if (failure.kind == Failure::Kind::transient) {
    const bool spent =
        is_map && std::any_of(stage.inputs[attempt.task].begin(), stage.inputs[attempt.task].end(), reads_stream);
    if (!spent && attempt.attempt + 1 < kMaxAttempts) return;
    remark = spent ? ", whose pipe cannot be read again" : fmt::format(", tried {} times", kMaxAttempts);
  }
  if (failure.kind != Failure::Kind::usage) {
    failure.message += fmt::format("\n(stage {}: {}; {} task {}{})", attempt.stage + 1, stage.shape.name,
                                   is_map ? "map" : "reduce", attempt.task, remark);
  }
  fail(std::move(failure));
}

void Scheduler::open_ready_stages() {
  while (!ready_stages_.empty() && !failure_) {
    const std::uint32_t number = ready_stages_.extract(ready_stages_.begin()).value();
    try {
      open_stage(number);
    } catch (...) {
      fail(current_failure([&] { return fmt::format("comparing keys for stage {}", number + 1); }));
    }
  }
}

void Scheduler::open_stage(std::uint32_t number) {
  StageState& stage = stages_[number];
  const NodeId source = stage.most.nodes.front();
  for (const NodeId join : stage.most.probes) decide_broadcast(join);
  stage.shape = stage.most.probes.empty() ? stage.most : stages_of(plan_, {source}, broadcasts_).front();
  if (stage.shape.reads.empty()) {
    stage.input_bytes = sources_.bytes.at(source);
    stage.inputs = map_tasks(plan_, source, sources_, limits_.slots, options_.split_size);
  }
  // The stage of a join that was broadcast has nothing left to do.
  const std::size_t tasks = broadcasts_.contains(source) ? 0
                            : stage.shape.reads.empty()  ? stage.inputs.size()
                                                         : count_reducers(stage);
  stage.tasks.emplace(number, static_cast<std::uint32_t>(tasks));
  open_stages_.insert(number);
  if (tasks == 0) close_stage(number);
}

void Scheduler::decide_broadcast(NodeId join) {
  const auto candidate = undecided_.extract(join);
  if (candidate.empty()) return;
  ShuffleState& side = shuffles_[plan_.nodes[join].reads[candidate.mapped()]];
  const std::uint64_t table_bytes = BroadcastTable::bytes_for(side.size, side.partitions.value_or(1));
  std::uint64_t all_tables = table_bytes;
  for (const ShuffleState& shuffle : shuffles_) all_tables += shuffle.table_bytes;
  if (all_tables > limits_.table_bytes || side.largest_block > limits_.large_record) return;
  side.table_bytes = table_bytes;
  broadcasts_[join] = candidate.mapped();
  ++tally_[Builtin::BROADCAST_JOINS];
}

std::uint32_t Scheduler::count_reducers(StageState& stage) {
  const ShuffleId first = stage.shape.reads.front();
  for (const ShuffleId shuffle : stage.shape.reads) stage.input_bytes += size_of(shuffle).bytes;
  if (plan_.shuffles[first].partitioning != Partitioning::by_key)
    stage.ranks.emplace(shuffles_[first].fences, plan_.shuffles[first]);
  const std::uint32_t tasks = stage.ranks ? partitions_for(first, stage.input_bytes) : partitions_of(first);
  for (const ShuffleId shuffle : stage.shape.reads) {
    const bool in_place = plan_.shuffles[shuffle].in_place && shuffles_[shuffle].writing_tasks == tasks;
    if (!in_place) tally_[Builtin::SHUFFLED_MAPS] += tasks * shuffles_[shuffle].writing_tasks;
  }
  tally_[Builtin::MERGED_MAP_OUTPUTS] = tally_[Builtin::SHUFFLED_MAPS];
  return tasks;
}

void Scheduler::note_output(const AttemptReport& result) {
  for (const ShuffleOutput& output : result.shuffles) {
    ShuffleState& shuffle = shuffles_[output.shuffle];
    ++shuffle.writing_tasks;
    for (std::uint32_t sequence = 0; sequence < output.runs.size(); ++sequence) {
      const RunSummary& run = output.runs[sequence];
      shuffle.size = {shuffle.size.runs + 1, shuffle.size.bytes + run.bytes, shuffle.size.records + run.records};
      shuffle.digest += run.digest;
      shuffle.largest_block = std::max(shuffle.largest_block, run.largest_block);
      if (!run.fences.empty()) shuffle.fences[{result.id, sequence}] = run.fences;
    }
  }
  for (const TableUse& use : result.tables)
    shuffles_[use.shuffle].matched_rows = std::max(shuffles_[use.shuffle].matched_rows, use.matched_rows);
}

void Scheduler::close_stage(std::uint32_t number) {
  StageState& stage = stages_[number];
  ++stages_done_;
  open_stages_.erase(number);
  if (stage.ranks) {
    stage.ranks.reset();
    std::uint64_t digest = 0;
    for (std::uint32_t task = 0; task < stage.tasks->size(); ++task) digest += stage.tasks->result(task).input_digest;
    if (digest != shuffles_[stage.shape.reads.front()].digest) {
      return fail({Failure::Kind::error,
                   fmt::format("stage {}: its tasks disagree on the order of the keys, and would lose records.\n"
                               "The comparator has to be a strict weak order, also for NaN, and the keys of a group "
                               "have to be neighbours in it.",
                               number + 1)});
    }
  }
  if (const auto broadcast = broadcasts_.find(stage.shape.nodes.front()); broadcast != broadcasts_.end()) {
    ShuffleState& side = shuffles_[stage.shape.reads[broadcast->second]];
    tally_[kMatchedRows[broadcast->second]] += side.matched_rows;
    tally_[kUnmatchedRows[broadcast->second]] += side.size.records - side.matched_rows;
    side.table_bytes = 0;
  }
  for (const ShuffleId shuffle : stage.most.reads) {
    if (--shuffles_[shuffle].readers_left == 0 && !plan_.shuffles[shuffle].earlier) spent_.push_back(shuffle);
  }
  for (const ShuffleId shuffle : stage.most.shuffles) {
    if (--shuffles_[shuffle].writers_left != 0) continue;
    for (const std::uint32_t waiting : shuffles_[shuffle].waiting_stages) {
      if (--stages_[waiting].needs_left == 0) ready_stages_.insert(waiting);
    }
  }
}

ShuffleTarget Scheduler::target_for(ShuffleId shuffle, const StageState& writer) {
  const Shuffle& spec = plan_.shuffles[shuffle];
  const std::uint32_t readers = settle_partitions(shuffle, writer.input_bytes);
  const bool by_key = spec.partitioning == Partitioning::by_key;
  // Ranks among combined records depend on how work is cut, and a fixed number of parts must not.
  const bool cuts_are_promised = !by_key && readers > 1 && (spec.partitions || options_.reducers);
  const bool combines = (spec.has_table || spec.make_combiner) && !cuts_are_promised;
  return {shuffle, by_key ? readers : 1, readers, combines ? options_.shape.combiner_runs : CombinerRuns::never,
          spec.in_place && readers == writer.tasks->size()};
}

/// The first stage to write a shuffle settles its partitions.
std::uint32_t Scheduler::settle_partitions(ShuffleId shuffle, std::uint64_t bytes) {
  std::optional<std::uint32_t>& partitions = shuffles_[shuffle].partitions;
  if (partitions || !shuffles_[shuffle].is_shared)
    return *(partitions = partitions ? partitions : partitions_for(shuffle, bytes));
  // All shared shuffles of a job get one number: that of the cached datasets that it reads, or one for all its input.
  std::uint64_t all_bytes = 0;
  for (const auto& [source, source_bytes] : sources_.bytes) all_bytes += source_bytes;
  const auto cached = std::find_if(plan_.shuffles.begin(), plan_.shuffles.end(),
                                   [](const Shuffle& other) { return other.earlier != nullptr; });
  const bool is_free = cached != plan_.shuffles.end() && !plan_.shuffles[shuffle].partitions && !options_.reducers;
  return *(partitions = is_free ? cached->earlier->partitions : partitions_for(shuffle, all_bytes));
}

/// One for little data, one for each slot when they all have enough to do, and whole waves of them for much.
std::uint32_t Scheduler::partitions_for(ShuffleId shuffle, std::uint64_t bytes) const {
  constexpr std::uint64_t kSmallest = 512 << 10;
  constexpr std::uint64_t kLargest = std::uint64_t{2} << 30;
  const std::uint64_t waves = bytes / (limits_.slots * kLargest) + 1;
  const std::uint64_t count = std::clamp<std::uint64_t>(bytes / kSmallest, 1, limits_.slots * waves);
  return plan_.shuffles[shuffle].partitions.value_or(
      options_.reducers.value_or(std::min<std::uint64_t>(count, Options::kMaxReducers)));
}

std::vector<TaskInput> Scheduler::inputs_of(const AttemptId& attempt) const {
  const StageState& stage = stages_[attempt.stage];
  if (stage.shape.reads.empty()) return stage.inputs[attempt.task];
  if (stage.ranks) {
    const std::uint64_t records = stage.ranks->records();
    const std::uint64_t parts = stage.tasks->size();
    const auto first_rank = [&](std::uint64_t part) {
      return part * (records / parts) + std::min(part, records % parts);
    };
    return {ShuffleInput{stage.shape.reads.front(),
                         stage.ranks->range(first_rank(attempt.task), first_rank(attempt.task + 1))}};
  }
  std::vector<TaskInput> inputs;
  for (const ShuffleId shuffle : stage.shape.reads)
    inputs.emplace_back(ShuffleInput{shuffle, KeyPartition{attempt.task, size_of(shuffle).runs}});
  return inputs;
}

Counters Scheduler::totals() const {
  Counters totals;
  Tally tally = tally_;
  for (const StageState& stage : stages_) {
    for (std::uint32_t task = 0; task < stage.tasks->size(); ++task) {
      totals.add(stage.tasks->result(task).counters);
      tally += stage.tasks->result(task).tally;
    }
  }
  tally.add_to(totals);
  return totals;
}

}  // namespace mr::detail
