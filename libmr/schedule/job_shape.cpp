#include "schedule/job_shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "join/broadcast_table.hpp"
#include "join/join_counts.hpp"

namespace mr::detail {

JobShape::JobShape(const Plan& plan, const Sources& sources, const Options& options, const Capacity& capacity,
                   Datasets& datasets, std::uint32_t job)
    : plan_(plan),
      sources_(sources),
      options_(options),
      capacity_(capacity),
      datasets_(datasets),
      candidates_(broadcast_candidates(plan, sources.bytes, options.shape.join_strategy)) {
  std::vector<std::size_t> writers(plan.shuffles.size());
  std::vector<Stage> most = stages_of(plan, live_sources(plan), candidates_);
  undecided_ = share_table_memory(plan, most, candidates_, capacity.limits.table_bytes);
  for (Stage& stage : most) {
    for (const ShuffleId shuffle : stage.shuffles) ++writers[shuffle];
    std::vector<ShuffleId> needs = needs_of(stage, plan, candidates_);
    stages_.push_back({std::move(stage), std::move(needs)});
  }
  for (ShuffleId id = 0; id < plan.shuffles.size(); ++id) {
    const Shuffle& shuffle = plan.shuffles[id];
    shuffles_.push_back({ShuffleLedger(shuffle.kept ? shuffle.kept->id : ShuffleKey{job} << 32 | id),
                         shuffle.shares_partitions || writers[id] > 1});
    if (!shuffle.earlier) continue;
    if (!datasets.contains(shuffle.earlier->id))
      throw Error("a cached dataset can be read only in the session that made it.");
    shuffles_[id].partitions = shuffle.earlier->partitions;
  }
}

JobShape::Opened JobShape::open(std::uint32_t number) {
  StageState& stage = stages_[number];
  const NodeId source = stage.most.nodes.front();
  for (TableShare& share : undecided_) {
    if (std::ranges::find_first_of(share.joins, stage.most.probes) != share.joins.end())
      decide_broadcasts(std::exchange(share, {}));
  }
  stage.shape = stage.most.probes.empty() ? stage.most : stages_of(plan_, {source}, broadcasts_).front();
  // The stage of a join that was broadcast has nothing left to do.
  if (broadcasts_.contains(source)) return {};
  std::vector<WorkerId> homes;
  if (stage.shape.reads.empty()) {
    stage.input_bytes = sources_.bytes.at(source);
    stage.tasks = stage.inputs.emplace(plan_, source, sources_, capacity_.slots, options_.split_size).size();
  } else {
    const ShuffleId first = stage.shape.reads.front();
    for (const ShuffleId shuffle : stage.shape.reads) stage.input_bytes += size_of(shuffle).bytes;
    const bool by_key = plan_.shuffles[first].partitioning == Partitioning::by_key;
    stage.tasks = by_key ? partitions_of(first) : partitions_for(first, stage.input_bytes);
    for (const ShuffleId shuffle : stage.shape.reads) {
      if (homes.empty()) homes = homes_of(shuffle);
    }
  }
  return {stage.tasks, std::move(homes)};
}

void JobShape::decide_broadcasts(const TableShare& share) {
  std::uint64_t bytes_left = share.bytes;
  for (const NodeId join : share.joins) {
    const ShuffleState& side = shuffles_[plan_.nodes[join].reads[candidates_.at(join)]];
    const std::uint64_t bytes = BroadcastTable::bytes_for(side.ledger.size(), side.partitions.value_or(1));
    if (bytes > bytes_left || side.ledger.largest_block() > capacity_.limits.large_record ||
        side.ledger.size().records > BroadcastTable::kMaxRows)
      continue;
    bytes_left -= bytes;
    broadcasts_[join] = candidates_.at(join);
  }
}

TaskSpec JobShape::spec_for(const AttemptId& attempt) {
  const StageState& stage = stages_[attempt.stage];
  TaskSpec spec{attempt,           stage.shape.nodes, inputs_of(stage, attempt.task), {}, {}, {},
                stage.input_bytes, stage.tasks,       capacity_.limits.slot_bytes};
  for (const ShuffleId shuffle : stage.shape.reads) spec.sites.push_back(site_of(shuffle));
  for (const ShuffleId shuffle : stage.shape.shuffles) spec.shuffles.push_back(target_for(shuffle, stage));
  for (const OutputId output : stage.shape.outputs)
    spec.files.push_back({output, {}, part_of(task_of(attempt), output)});
  // The first output takes the skipped records, and the files that commands write.
  if (!plan_.outputs.empty() && std::ranges::count(stage.shape.outputs, 0U) == 0) spec.files.push_back({0, {}});
  for (const NodeId join : stage.shape.probes) {
    const std::vector<ShuffleId>& sides = plan_.nodes[join].reads;
    const std::size_t side = broadcasts_.at(join);
    spec.probes.push_back(
        {join, static_cast<std::uint32_t>(side), partitions_of(sides[side]), ledger(sides[side]).edition()});
    spec.sites.push_back(site_of(sides[side]));
    std::erase_if(spec.shuffles, [&](const ShuffleTarget& target) { return target.shuffle == sides[1 - side]; });
  }
  return spec;
}

std::optional<PartName> JobShape::part_of(TaskId task, OutputId output) const {
  PartName part{plan_.has_plain_part_names        ? "part-"
                : stage(task.first).reads.empty() ? "part-m-"
                                                  : "part-r-",
                task.second};
  for (const StageState& earlier : std::span(stages_).first(task.first)) {
    const bool is_open = !earlier.shape.nodes.empty();
    if (std::ranges::count((is_open ? earlier.shape : earlier.most).outputs, output) == 0) continue;
    if (!is_open) return std::nullopt;
    part.number += earlier.tasks;
  }
  return part;
}

bool JobShape::reads_stream(TaskId task) const {
  const StageState& stage = stages_[task.first];
  return stage.inputs && std::ranges::any_of((*stage.inputs)[task.second], [](const TaskInput& input) {
           const auto* split = std::get_if<Split>(&input);
           return split != nullptr &&
                  std::ranges::any_of(*split, [](const Segment& part) { return part.file.is_stream; });
         });
}

std::string JobShape::describe_input(TaskId task) const {
  const StageState& stage = stages_[task.first];
  if (!stage.inputs) return fmt::format("partition {}", task.second);
  const TaskInput input = std::move((*stage.inputs)[task.second].front());
  if (const auto* rows = std::get_if<RowRange>(&input)) return fmt::format("rows {} to {}", rows->first, rows->end);
  const auto& split = std::get<Split>(input);
  if (split.empty()) return "no input";
  return fmt::format("{} from byte {}{}", split.front().file.name, split.front().start,
                     split.size() > 1 ? ", up to " + split.back().file.name : "");
}

const ShuffleSize& JobShape::size_of(ShuffleId shuffle) const {
  const auto& earlier = plan_.shuffles[shuffle].earlier;
  return earlier ? earlier->size : shuffles_[shuffle].ledger.size();
}

bool JobShape::lies_in_place(ShuffleId shuffle) const {
  return plan_.shuffles[shuffle].in_place && shuffles_[shuffle].ledger.writing_tasks() == partitions_of(shuffle);
}

std::vector<WorkerId> JobShape::homes_of(ShuffleId shuffle) const {
  if (const auto& earlier = plan_.shuffles[shuffle].earlier) return datasets_.homes(earlier->id);
  return lies_in_place(shuffle) ? shuffles_[shuffle].ledger.holders() : std::vector<WorkerId>{};
}

ShuffleSite JobShape::site_of(ShuffleId shuffle) {
  const auto& earlier = plan_.shuffles[shuffle].earlier;
  return {shuffle, earlier ? datasets_.whereabouts(earlier->id) : ledger(shuffle).whereabouts()};
}

ShuffleTarget JobShape::target_for(ShuffleId shuffle, const StageState& writer) {
  const Shuffle& spec = plan_.shuffles[shuffle];
  const std::uint32_t readers = settle_partitions(shuffle, writer.input_bytes);
  const bool by_key = spec.partitioning == Partitioning::by_key;
  // Ranks among combined records depend on how work is cut, and a fixed number of parts must not.
  const bool cuts_are_promised = !by_key && readers > 1 && (spec.partitions || options_.reducers);
  const bool combines = (spec.has_table || spec.make_combiner) && !cuts_are_promised;
  return {shuffle,
          ledger(shuffle).key(),
          by_key ? readers : 1,
          readers,
          combines ? options_.shape.combiner_runs : CombinerRuns::never,
          spec.in_place && readers == writer.tasks};
}

/// The first stage to write a shuffle settles its partitions.
std::uint32_t JobShape::settle_partitions(ShuffleId shuffle, std::uint64_t bytes) {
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
std::uint32_t JobShape::partitions_for(ShuffleId shuffle, std::uint64_t bytes) const {
  constexpr std::uint64_t kSmallest = 512 << 10;
  constexpr std::uint64_t kLargest = std::uint64_t{2} << 30;
  const std::uint64_t waves = bytes / (capacity_.slots * kLargest) + 1;
  const std::uint64_t count = std::clamp<std::uint64_t>(bytes / kSmallest, 1, capacity_.slots * waves);
  return plan_.shuffles[shuffle].partitions.value_or(
      options_.reducers.value_or(std::min<std::uint64_t>(count, Options::kMaxReducers)));
}

std::vector<TaskInput> JobShape::inputs_of(const StageState& stage, std::uint32_t task) {
  if (stage.inputs) return (*stage.inputs)[task];
  const ShuffleId first = stage.shape.reads.front();
  if (plan_.shuffles[first].partitioning != Partitioning::by_key) {
    const std::uint64_t records = ledger(first).size().records;
    const auto first_rank = [&](std::uint64_t part) {
      return part * (records / stage.tasks) + std::min(part, records % stage.tasks);
    };
    return {ShuffleInput{first, ledger(first).rank_range(plan_.shuffles[first], first_rank(task), first_rank(task + 1),
                                                         capacity_.limits.rank_index_bytes)}};
  }
  std::vector<TaskInput> inputs;
  for (const ShuffleId shuffle : stage.shape.reads) inputs.emplace_back(ShuffleInput{shuffle, KeyPartition{task}});
  return inputs;
}

void JobShape::note_matches(const TableUse& use) {
  std::vector<std::uint64_t>& all = shuffles_.at(use.shuffle).matched_rows;
  all.resize(use.matched_rows.size());
  std::ranges::transform(all, use.matched_rows, all.begin(), std::bit_or{});
}

Tally JobShape::tally() const {
  Tally tally;
  for (const StageState& stage : stages_) {
    for (const ShuffleId shuffle : stage.shape.reads) {
      if (!lies_in_place(shuffle))
        tally[Builtin::SHUFFLED_MAPS] += stage.tasks * shuffles_[shuffle].ledger.writing_tasks();
    }
  }
  tally[Builtin::MERGED_MAP_OUTPUTS] = tally[Builtin::SHUFFLED_MAPS];
  for (const auto& [join, side] : broadcasts_) {
    const ShuffleState& table = shuffles_[plan_.nodes[join].reads[side]];
    std::uint64_t matched = 0;
    for (const std::uint64_t bits : table.matched_rows) matched += static_cast<std::uint64_t>(std::popcount(bits));
    tally[kMatchedRows[side]] += matched;
    tally[kUnmatchedRows[side]] += table.ledger.size().records - matched;
    ++tally[Builtin::BROADCAST_JOINS];
  }
  return tally;
}

}  // namespace mr::detail
