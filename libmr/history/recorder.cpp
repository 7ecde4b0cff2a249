#include "history/recorder.hpp"

#include <fmt/format.h>

#include "plan/stages.hpp"
#include "shuffle/hot_keys.hpp"

namespace mr::detail {
namespace {

using AttemptOutcome = AttemptRecord::Outcome;

/// Of the attempts that succeed, and of all. Later ones lose their logs.
constexpr std::size_t kLogsOfSuccesses = 2 << 20;
constexpr std::size_t kLogsOfAll = 2 * kLogsOfSuccesses;

std::uint64_t records_read(const Tally& tally) {
  return tally[Builtin::MAP_INPUT_RECORDS] + tally[Builtin::REDUCE_INPUT_RECORDS];
}

/// Empty unless the source reads files.
std::string files_of_source(const Node& source) {
  std::vector<std::string> patterns;
  for (const FileList& list : file_lists_of(source))
    std::ranges::copy(list.input.patterns, std::back_inserter(patterns));
  constexpr std::size_t kNamed = 3;
  const std::size_t named = std::min(patterns.size(), kNamed);
  return fmt::format("{}{}", fmt::join(std::span(patterns).first(named), ", "),
                     patterns.size() > named ? fmt::format(" and {} more", patterns.size() - named) : "");
}

const InputFile* dominant_whole_file(const TaskSpec& spec) {
  const auto* const split = std::get_if<Split>(&spec.inputs.front());
  if (split == nullptr || split->size() != 1) return nullptr;
  const InputFile& file = split->front().file;
  const bool is_whole = !file.splittable() && !file.is_stream && file.content_size == 0;
  return is_whole && 2 * estimated_bytes(file) > spec.stage_bytes ? &file : nullptr;
}

}  // namespace

Recorder::Recorder(const Plan& plan) : plan_(plan) {
  for (const Stage& stage : stages_of(plan, live_sources(plan), {})) {
    StageNotes& notes = stages_.emplace_back(StageNotes{stage, {stage.name}});
    for (const ShuffleId shuffle : stage.shuffles) notes.written[shuffle] = {};
  }
}

void Recorder::add_worker(WorkerId worker, WorkerRecord record) {
  const auto [entry, is_new] = worker_indexes_.try_emplace(worker, workers_.size());
  if (is_new) return workers_.push_back(std::move(record));
  workers_[entry->second].slots = record.slots;
}

void Recorder::lose_worker(WorkerId worker, const std::string& cause) {
  if (const auto entry = worker_indexes_.find(worker); entry != worker_indexes_.end())
    workers_[entry->second].loss = cause;
}

/// Only now is it known which joins are broadcast.
void Recorder::open(StageNotes& stage, const TaskSpec& spec, const JobShape& shape, Time now) {
  stage.shape = shape.stage(spec.id.stage);
  stage.status = {.name = stage.shape.name, .tasks = spec.stage_tasks, .start = now, .input_bytes = spec.stage_bytes};
  stage.successes.grow_to(spec.stage_tasks);
  stage.written.clear();
  for (const ShuffleTarget& target : spec.shuffles) stage.written[target.shuffle] = {};
  for (const ProbeSpec& probe : spec.probes) {
    stage.tables.push_back(plan_.nodes[probe.join].reads[probe.table_side]);
    for (StageNotes& other : stages_) {
      if (other.shape.nodes.front() == probe.join) other.status.state = StageStatus::State::skipped;
    }
  }
}

void Recorder::start(const Start& order, const JobShape& shape, Time now) {
  const AttemptId& id = order.spec.id;
  StageNotes& stage = stages_[id.stage];
  if (stage.status.tasks == 0) open(stage, order.spec, shape, now);
  if (const InputFile* file = dominant_whole_file(order.spec)) stage.unsplittable_file = file->name;
  stage.status.state = StageStatus::State::running;
  const bool is_speculative = std::any_of(running_.lower_bound({id.stage, id.task, 0}), running_.lower_bound(id),
                                          [](const auto& other) { return !other.second.is_cancelled; });
  running_.emplace(id, Running{++started_,
                               order.worker,
                               {.stage = id.stage + 1,
                                .task = id.task,
                                .attempt = id.attempt,
                                .worker = worker_indexes_.at(order.worker),
                                .is_speculative = is_speculative,
                                .start = now,
                                .input = shape.describe_input(task_of(id))}});
}

Recorder::Running* Recorder::find(WorkerId worker, const AttemptId& attempt) {
  const auto found = running_.find(attempt);
  return found == running_.end() || found->second.worker != worker ? nullptr : &found->second;
}

void Recorder::copy_report(AttemptRecord& attempt, const AttemptReport& report) {
  attempt.records_in = records_read(report.tally);
  attempt.bytes_in = report.tally[Builtin::BYTES_READ] + report.tally[Builtin::REDUCE_SHUFFLE_BYTES];
  attempt.status = report.status;
  attempt.log = report.log;
  std::uint64_t& peak = workers_[attempt.worker].peak_memory;
  peak = std::max(peak, report.peak_memory);
}

void Recorder::note_progress(WorkerId worker, Progress progress) {
  Running* const running = find(worker, progress.so_far.id);
  if (running == nullptr) return;
  copy_report(running->record, progress.so_far);
  running->progress = std::move(progress);
}

void Recorder::finish(WorkerId worker, const AttemptReport& report, Time now) {
  Running* const running = find(worker, report.id);
  if (running == nullptr) return;
  AttemptRecord& attempt = running->record;
  copy_report(attempt, report);
  if (running->is_cancelled) return end(report.id, AttemptOutcome::killed, now);
  if (report.failure) {
    attempt.error = report.failure->message;
    return end(report.id, AttemptOutcome::failed, now);
  }
  StageNotes& stage = stages_[report.id.stage];
  if (stage.successes[report.id.task].number == 0) add_success(stage, report);
  stage.successes.set(report.id.task, {running->number, report.id.attempt});
  if (++stage.status.tasks_done == stage.status.tasks) stage.status.state = StageStatus::State::done;
  stage.status.elapsed = now - stage.status.start;
  end(report.id, AttemptOutcome::succeeded, now);
}

void Recorder::add_success(StageNotes& stage, const AttemptReport& report) {
  stage.tally += report.tally;
  Findings& findings = stage.findings ? *stage.findings : stage.findings.emplace(report.findings);
  for (const Findings::Header& header : report.findings.headers) findings.add_header(header);
  std::erase_if(findings.absent_members,
                [&](const std::string& name) { return std::ranges::count(report.findings.absent_members, name) == 0; });
  for (const ShuffleOutput& output : report.shuffles) {
    ShuffleSize& size = stage.written[output.shuffle];
    for (const RunSummary& run : output.runs) {
      size.bytes += run.bytes;
      size.records += run.records;
    }
    add_hot_keys(hot_keys_[output.shuffle], output.hot_keys);
  }
}

std::vector<std::string> Recorder::notes() const {
  std::vector<std::string> notes;
  if (const std::uint64_t left_out = started_ - running_.size() - ended_.size(); left_out != 0)
    notes.push_back(fmt::format("the job's record leaves out {} of its {} attempts.", left_out, started_));
  for (const StageNotes& stage : stages_) {
    if (stage.status.state != StageStatus::State::done || !stage.findings) continue;
    for (const auto& [row, file] : stage.findings->headers)
      notes.push_back(fmt::format("the row {} of {} was taken for a header.", row, file));
    if (stage.tally[Builtin::MAP_INPUT_RECORDS] == 0) continue;
    for (const std::string& name : stage.findings->absent_members) {
      const bool may_mean_a_path = !name.starts_with('/') && name.find('.') != std::string::npos;
      notes.push_back(fmt::format("no line of JSON has the member {:?}, so its field was always unset.{}", name,
                                  may_mean_a_path ? " A path is written as \"/user/id\"." : ""));
    }
  }
  return notes;
}

void Recorder::end(const AttemptId& id, AttemptOutcome outcome, Time now) {
  Running ended = std::move(running_.extract(id).mapped());
  AttemptRecord& attempt = ended.record;
  attempt.outcome = outcome;
  attempt.end = now;
  if (!is_worth_listing(attempt)) return;
  if (log_bytes_ > (outcome == AttemptOutcome::succeeded ? kLogsOfSuccesses : kLogsOfAll) && !attempt.log.empty())
    attempt.log = std::string("[left out]\n");
  log_bytes_ += attempt.log.size();
  ended_.emplace(ended.number, std::move(attempt));
}

/// Past the first ones, only those that stand out in their stage, and then only failures.
bool Recorder::is_worth_listing(const AttemptRecord& attempt) {
  constexpr std::size_t kOfAnyKind = 10'000;
  constexpr std::size_t kFurther = 1000;
  StageNotes& stage = stages_[attempt.stage - 1];
  const bool stands_out = attempt.outcome != AttemptOutcome::succeeded || attempt.records_in > stage.most_records ||
                          attempt.end - attempt.start > stage.longest;
  stage.most_records = std::max(stage.most_records, attempt.records_in);
  stage.longest = std::max(stage.longest, attempt.end - attempt.start);
  return ended_.size() <
         kOfAnyKind + (stands_out ? kFurther : 0) + (attempt.outcome == AttemptOutcome::failed ? kFurther : 0);
}

void Recorder::cancel(const AttemptId& attempt) {
  if (const auto found = running_.find(attempt); found != running_.end()) found->second.is_cancelled = true;
}

void Recorder::discard(const AttemptId& attempt, Time now) {
  if (running_.contains(attempt)) return end(attempt, AttemptOutcome::lost, now);
  StageNotes& stage = stages_[attempt.stage];
  const Success success = stage.successes[attempt.task];
  if (success.number == 0 || success.attempt != attempt.attempt) return;
  if (const auto listed = ended_.find(success.number); listed != ended_.end())
    listed->second.outcome = AttemptOutcome::discarded;
  --stage.status.tasks_done;
  stage.status.state = StageStatus::State::running;
}

std::vector<StageStatus> Recorder::stages(Time now) const {
  std::vector<StageStatus> all;
  for (const StageNotes& stage : stages_) {
    StageStatus& status = all.emplace_back(stage.status);
    if (status.state == StageStatus::State::running) status.elapsed = now - status.start;
    status.progress = status.tasks == 0 ? 0 : static_cast<double>(status.tasks_done) / status.tasks;
    status.records_in = records_read(stage.tally);
    status.records_out = stage.tally[Builtin::MAP_OUTPUT_RECORDS] + stage.tally[Builtin::REDUCE_OUTPUT_RECORDS];
    status.spilled_bytes = stage.tally[Builtin::FILE_BYTES_WRITTEN] - stage.tally[Builtin::BYTES_WRITTEN];
  }
  for (const auto& [id, attempt] : running_) {
    if (attempt.is_cancelled || attempt.record.is_speculative) continue;
    StageStatus& status = all[id.stage];
    ++status.tasks_running;
    status.progress = std::min(status.progress + attempt.progress.share / status.tasks, 1.0);
  }
  return all;
}

void Recorder::add_running(Counters& totals) const {
  for (const auto& [id, attempt] : running_) {
    if (attempt.is_cancelled || attempt.record.is_speculative) continue;
    totals.add(attempt.progress.so_far.counters);
    attempt.progress.so_far.tally.add_to(totals);
  }
}

void Recorder::add_flows(std::uint32_t number, const std::multimap<ShuffleId, std::uint32_t>& readers,
                         JobDetails& to) const {
  const StageNotes& stage = stages_[number - 1];
  if (stage.shape.reads.empty()) {
    const std::string files = files_of_source(plan_.nodes[stage.shape.nodes.front()]);
    to.flows.push_back({files.empty() ? Flow::Kind::memory : Flow::Kind::files, Flow::kOutside, number,
                        files.empty() ? "rows" : files, records_read(stage.tally), stage.tally[Builtin::BYTES_READ]});
  }
  for (const auto& [shuffle, size] : stage.written) {
    for (auto [reader, end] = readers.equal_range(shuffle); reader != end; ++reader) {
      const bool is_table = std::ranges::count(stages_[reader->second - 1].tables, shuffle) != 0;
      to.flows.push_back({is_table ? Flow::Kind::broadcast : Flow::Kind::shuffle,
                          number,
                          reader->second,
                          {},
                          size.records,
                          size.bytes});
    }
    if (const auto& kept = plan_.shuffles[shuffle].kept) {
      to.flows.push_back({Flow::Kind::memory, number, Flow::kOutside,
                          kept->where == KeptShuffle::Where::driver ? "collected" : "cached", size.records,
                          size.bytes});
    }
  }
  std::vector<std::string> outputs;
  for (const OutputId output : stage.shape.outputs) outputs.push_back(plan_.outputs[output]);
  if (outputs.empty()) return;
  // Records are counted as they leave a task, whichever way they go.
  const std::uint64_t records = stage.tally[Builtin::MAP_OUTPUT_RECORDS] + stage.tally[Builtin::REDUCE_OUTPUT_RECORDS];
  to.flows.push_back({Flow::Kind::files, number, Flow::kOutside, fmt::format("{}", fmt::join(outputs, ", ")),
                      stage.written.empty() ? records : 0, stage.tally[Builtin::BYTES_WRITTEN]});
}

JobDetails Recorder::details(Time now) const {
  JobDetails details{workers_, {}, {}, {}, {}};
  std::map<std::uint64_t, const AttemptRecord*> in_order;
  for (const auto& [number, attempt] : ended_) in_order.emplace_hint(in_order.end(), number, &attempt);
  for (const auto& [id, attempt] : running_) in_order.emplace(attempt.number, &attempt.record);
  details.attempts.reserve(in_order.size());
  for (const auto& [number, attempt] : in_order) {
    AttemptRecord& listed = details.attempts.emplace_back(*attempt);
    if (listed.outcome == AttemptOutcome::running) listed.end = now;
  }
  const auto runs = [this](std::uint32_t number) {
    return stages_[number - 1].status.state != StageStatus::State::skipped;
  };
  std::multimap<ShuffleId, std::uint32_t> readers;
  for (std::uint32_t number = 1; number <= stages_.size(); ++number) {
    if (!runs(number)) continue;
    const StageNotes& stage = stages_[number - 1];
    for (const ShuffleId shuffle : stage.tables) readers.emplace(shuffle, number);
    for (const ShuffleId shuffle : stage.shape.reads) {
      readers.emplace(shuffle, number);
      if (const auto& cached = plan_.shuffles[shuffle].earlier)
        details.flows.push_back(
            {Flow::Kind::memory, Flow::kOutside, number, "cached", cached->size.records, cached->size.bytes});
      if (!hot_keys_.contains(shuffle)) continue;
      for (const HotKey& key : hot_keys_.at(shuffle))
        details.hot_keys.push_back({number, key.partition, key.text, key.records});
    }
  }
  std::ranges::stable_sort(details.hot_keys, std::greater{}, &HotKeyRecord::records);
  for (std::uint32_t number = 1; number <= stages_.size(); ++number) {
    if (runs(number)) add_flows(number, readers, details);
  }
  return details;
}

std::vector<std::string> Recorder::unsplittable_files() const {
  std::vector<std::string> files;
  files.reserve(stages_.size());
  for (const StageNotes& stage : stages_) files.push_back(stage.unsplittable_file);
  return files;
}

}  // namespace mr::detail
