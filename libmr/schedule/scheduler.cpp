#include "schedule/scheduler.hpp"

#include <fmt/core.h>
#include <mr/options.hpp>

#include <algorithm>

namespace mr::detail {

Scheduler::Scheduler(const Plan& plan, const std::vector<Stage>& stages,
                     const std::vector<std::vector<InputFile>>& inputs, ScheduleOptions options)
    : plan_(plan), stages_(stages), options_(options), states_(stages.size()) {
  for (std::uint32_t stage = 0; stage < stages.size(); ++stage) {
    if (!stages[stage].reads) open_file_stage(stage, inputs[stage]);
  }
}

std::optional<TaskSpec> Scheduler::start() {
  if (failure_ || running_ == options_.slots) return std::nullopt;
  for (StageState& state : states_) {
    const std::optional<AttemptId> id = state.tasks ? state.tasks->start() : std::nullopt;
    if (!id) continue;
    const Stage& stage = stages_[id->stage];
    ++running_;
    ++tally_[stage.reads ? Builtin::TOTAL_LAUNCHED_REDUCES : Builtin::TOTAL_LAUNCHED_MAPS];
    TaskSpec spec{*id, {input_of(*id)}, {}, {}, state.input_bytes, state.tasks->size()};
    for (const ShuffleId shuffle : stage.shuffles) spec.shuffles.push_back(target_for(shuffle, state.input_bytes));
    for (const OutputId output : stage.outputs) spec.files.push_back({output, {}});
    return spec;
  }
  return std::nullopt;
}

bool Scheduler::finish(AttemptReport report) {
  const AttemptId id = report.id;
  if (id.stage >= states_.size() || !states_[id.stage].tasks || !states_[id.stage].tasks->is_running(id)) return false;
  TaskTable& tasks = *states_[id.stage].tasks;
  --running_;
  if (report.failure || failure_) {
    tasks.retry(id);
    if (report.failure) retry_or_fail(id, *std::move(report.failure));
    return false;
  }
  tasks.commit(std::move(report));
  if (tasks.done()) close_stage(id.stage);
  return true;
}

void Scheduler::fail(Failure failure) {
  if (!failure_) failure_ = std::move(failure);
}

void Scheduler::retry_or_fail(const AttemptId& attempt, Failure failure) {
  const Stage& stage = stages_[attempt.stage];
  ++tally_[stage.reads ? Builtin::NUM_FAILED_REDUCES : Builtin::NUM_FAILED_MAPS];
  std::string remark;
  if (failure.kind == Failure::Kind::transient) {
    const auto is_stream = [](const Segment& segment) { return segment.file.is_stream; };
    const std::vector<Split>& splits = states_[attempt.stage].splits;
    const bool reads_stream =
        !stage.reads && std::any_of(splits[attempt.task].begin(), splits[attempt.task].end(), is_stream);
    if (!reads_stream && attempt.attempt + 1 < kMaxAttempts) return;
    remark = reads_stream ? ", whose pipe cannot be read again" : fmt::format(", tried {} times", kMaxAttempts);
  }
  if (failure.kind != Failure::Kind::usage) {
    failure.message += fmt::format("\n(stage {}: {}; {} task {}{})", attempt.stage + 1, stage.name,
                                   stage.reads ? "reduce" : "map", attempt.task, remark);
  }
  fail(std::move(failure));
}

void Scheduler::open_file_stage(std::uint32_t stage, const std::vector<InputFile>& files) {
  StageState& state = states_[stage];
  state.input_bytes = estimated_bytes(files);
  state.splits = make_splits(files, options_.slots, options_.split_size);
  state.tasks.emplace(stage, static_cast<std::uint32_t>(state.splits.size()));
}

void Scheduler::open_shuffle_stage(std::uint32_t stage, const StageState& writer) {
  StageState& state = states_[stage];
  const ShuffleId shuffle = *stages_[stage].reads;
  RankIndex::Runs fences;
  for (std::uint32_t task = 0; task < writer.tasks->size(); ++task) {
    const AttemptReport& result = writer.tasks->result(task);
    for (const ShuffleOutput& output : result.shuffles) {
      for (std::uint32_t run = 0; output.shuffle == shuffle && run < output.runs.size(); ++run) {
        ++state.input_runs;
        state.input_bytes += output.runs[run].bytes;
        state.input_digest += output.runs[run].digest;
        fences[{result.id, run}] = output.runs[run].fences;
      }
    }
  }
  try {
    if (plan_.shuffles[shuffle].partitioning != Partitioning::by_key)
      state.ranks.emplace(fences, plan_.shuffles[shuffle]);
  } catch (...) {
    return fail(current_failure([&] { return fmt::format("comparing keys for stage {}", stage + 1); }));
  }
  const std::uint32_t tasks = partitions_for(shuffle, state.ranks ? state.input_bytes : writer.input_bytes);
  tally_[Builtin::SHUFFLED_MAPS] += std::uint64_t{tasks} * writer.tasks->size();
  tally_[Builtin::MERGED_MAP_OUTPUTS] = tally_[Builtin::SHUFFLED_MAPS];
  state.tasks.emplace(stage, tasks);
}

void Scheduler::close_stage(std::uint32_t stage) {
  ++stages_done_;
  if (stages_[stage].reads) spent_.push_back(*stages_[stage].reads);
  StageState& state = states_[stage];
  state.ranks.reset();
  std::uint64_t digest = 0;
  for (std::uint32_t task = 0; task < state.tasks->size(); ++task) digest += state.tasks->result(task).input_digest;
  if (digest != state.input_digest) {
    return fail({Failure::Kind::error,
                 fmt::format("stage {}: its tasks disagree on the order of the keys, and would lose records.\n"
                             "The comparator has to be a strict weak order, also for NaN, and the keys of a group have "
                             "to be neighbours in it.",
                             stage + 1)});
  }
  const std::vector<ShuffleId>& written = stages_[stage].shuffles;
  for (std::uint32_t reader = stage + 1; reader < stages_.size(); ++reader) {
    if (std::find(written.begin(), written.end(), stages_[reader].reads) != written.end())
      open_shuffle_stage(reader, state);
  }
}

ShuffleTarget Scheduler::target_for(ShuffleId shuffle, std::uint64_t bytes) const {
  const Shuffle& spec = plan_.shuffles[shuffle];
  const std::uint32_t readers = partitions_for(shuffle, bytes);
  const bool by_key = spec.partitioning == Partitioning::by_key;
  // Ranks among combined records depend on how work is cut, and a fixed number of parts must not.
  const bool cuts_are_promised = !by_key && readers > 1 && (spec.partitions || options_.reducers);
  return {shuffle, by_key ? readers : 1, readers, (spec.has_table || spec.make_combiner) && !cuts_are_promised};
}

/// One for little data, one for each slot when they all have enough to do, and whole waves of them for much.
std::uint32_t Scheduler::partitions_for(ShuffleId shuffle, std::uint64_t bytes) const {
  constexpr std::uint64_t kSmallest = 512 << 10;
  constexpr std::uint64_t kLargest = std::uint64_t{2} << 30;
  const std::uint64_t waves = bytes / (options_.slots * kLargest) + 1;
  const std::uint64_t count = std::clamp<std::uint64_t>(bytes / kSmallest, 1, options_.slots * waves);
  return plan_.shuffles[shuffle].partitions.value_or(
      options_.reducers.value_or(std::min<std::uint64_t>(count, Options::kMaxReducers)));
}

TaskInput Scheduler::input_of(const AttemptId& attempt) const {
  const StageState& state = states_[attempt.stage];
  const std::optional<ShuffleId> shuffle = stages_[attempt.stage].reads;
  if (!shuffle) return state.splits[attempt.task];
  if (!state.ranks) return ShuffleInput{*shuffle, KeyPartition{attempt.task, state.input_runs}};
  const std::uint64_t records = state.ranks->records();
  const std::uint64_t parts = state.tasks->size();
  const auto first_rank = [&](std::uint64_t part) {
    return part * (records / parts) + std::min(part, records % parts);
  };
  return ShuffleInput{*shuffle, state.ranks->range(first_rank(attempt.task), first_rank(attempt.task + 1))};
}

Counters Scheduler::totals() const {
  Counters totals;
  Tally tally = tally_;
  for (const StageState& state : states_) {
    for (std::uint32_t task = 0; task < state.tasks->size(); ++task) {
      totals.add(state.tasks->result(task).counters);
      tally += state.tasks->result(task).tally;
    }
  }
  tally.add_to(totals);
  return totals;
}

}  // namespace mr::detail
