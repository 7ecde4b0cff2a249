#include "schedule/shuffle_ledger.hpp"

#include <algorithm>

#include "shuffle/run_summaries.hpp"

namespace mr::detail {

bool ShuffleLedger::commit(const AttemptId& attempt, const Peer& holder, std::vector<RunSummary> runs) {
  const TaskId task = task_of(attempt);
  PagedList<Output>& of_stage = outputs_[attempt.stage];
  of_stage.grow_to(std::size_t{attempt.task} + 1);
  const Output earlier = of_stage[attempt.task];
  const RunSummary before = folded(earlier.runs);
  const RunSummary now = folded(runs);
  of_stage.set(attempt.task, {attempt.attempt, holder.id, std::move(runs)});
  if (lost_.erase(task) == 0) forget_holder(earlier);
  const bool differs = earlier.holder != 0 && (now.checksum != before.checksum || now.count != before.count);
  edition_ += differs ? 1 : 0;
  writing_tasks_ += earlier.holder == 0 ? 1 : 0;

  size_ = {size_.runs - before.count + now.count, size_.bytes - before.bytes + now.bytes,
           size_.records - before.records + now.records};
  digest_ += now.digest - before.digest;
  largest_block_ = std::max(largest_block_, now.largest_block);
  if (now.count != 0) holdings_.try_emplace(holder.id, Holding{holder, holder.id}).first->second.runs += now.count;
  if (attempt.attempt != 0) reruns_[task] = attempt.attempt;
  return differs;
}

void ShuffleLedger::lose(TaskId task) {
  const auto of_stage = outputs_.find(task.first);
  if (of_stage == outputs_.end() || task.second >= of_stage->second.size()) return;
  const Output output = of_stage->second[task.second];
  if (!output.runs.empty() && lost_.insert(task).second) forget_holder(output);
}

void ShuffleLedger::forget_holder(const Output& output) {
  whereabouts_.reset();
  ranks_.reset();
  if (output.runs.empty()) return;
  if ((holdings_.at(output.holder).runs -= folded(output.runs).count) == 0) holdings_.erase(output.holder);
}

const std::shared_ptr<const Whereabouts>& ShuffleLedger::whereabouts() {
  if (whereabouts_) return whereabouts_;
  Whereabouts made{key_};
  for (const auto& [worker, holding] : holdings_) made.holdings.push_back(holding);
  for (const auto& [task, attempt] : reruns_) made.committed.reruns.push_back({task.first, task.second, attempt});
  return whereabouts_ = std::make_shared<const Whereabouts>(std::move(made));
}

RankRange ShuffleLedger::rank_range(const Shuffle& shuffle, std::uint64_t first, std::uint64_t end,
                                    std::size_t index_bytes) {
  if (first == end) return {};
  if (!ranks_) ranks_.emplace(make_rank_index(shuffle, index_bytes));
  return *ranks_ ? (*ranks_)->range(first, end) : RankRange{{}, first, end - first, /*is_of_all_runs=*/true};
}

std::optional<RankIndex> ShuffleLedger::make_rank_index(const Shuffle& shuffle, std::size_t most_bytes) const {
  // A run keeps its first fence.
  const std::uint64_t for_runs = size_.runs * (RankIndex::kBytesPerRun + RankIndex::kBytesPerFence);
  if (for_runs > most_bytes / 4 * 3) return std::nullopt;
  std::uint64_t for_fences = 0;
  for (const auto& [stage, outputs] : outputs_) {
    for (const Output& output : outputs) {
      for (const RunSummary& run : output.runs) {
        if (run.fences.empty() && run.records != 0) return std::nullopt;
        for (const Fence& fence : run.fences)
          for_fences += RankIndex::kBytesPerFence + (fence.key ? fence.key->size() : 0);
      }
    }
  }
  RankIndex::Runs runs;
  for (const auto& [stage, outputs] : outputs_) {
    for (std::uint32_t task = 0; task < outputs.size(); ++task) {
      Output output = outputs[task];
      for (std::uint32_t sequence = 0; sequence < output.runs.size(); ++sequence) {
        RunSummary& run = output.runs[sequence];
        thin_out(run.fences, for_fences / (most_bytes - for_runs) + 1);
        runs.push_back(
            {{{stage, task, output.attempt}, sequence}, output.holder, std::move(run.fences), run.first_block});
      }
    }
  }
  return RankIndex(std::move(runs), shuffle);
}

std::vector<WorkerId> ShuffleLedger::holders() const {
  std::vector<WorkerId> workers;
  for (const auto& [stage, outputs] : outputs_) {
    for (const Output& output : outputs) {
      if (output.holder != 0) workers.push_back(output.holder);
    }
  }
  return workers;
}

}  // namespace mr::detail
