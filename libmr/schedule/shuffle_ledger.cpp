#include "schedule/shuffle_ledger.hpp"

#include <algorithm>

namespace mr::detail {

bool ShuffleLedger::commit(const AttemptId& attempt, const Peer& holder, std::vector<RunSummary> runs) {
  const TaskId task = task_of(attempt);
  const auto [entry, is_first] = outputs_.try_emplace(task);
  Output& output = entry->second;
  if (lost_.erase(task) == 0) forget_holder(output);
  const auto is_same = [](const RunSummary& a, const RunSummary& b) { return a.checksum == b.checksum; };
  const bool differs = !is_first && !std::ranges::equal(runs, output.runs, is_same);
  edition_ += differs ? 1 : 0;

  for (const RunSummary& run : output.runs) {
    size_ = {size_.runs - 1, size_.bytes - run.bytes, size_.records - run.records};
    digest_ -= run.digest;
  }
  output = {attempt.attempt, holder.id, std::move(runs)};
  for (const RunSummary& run : output.runs) {
    size_ = {size_.runs + 1, size_.bytes + run.bytes, size_.records + run.records};
    digest_ += run.digest;
    largest_block_ = std::max(largest_block_, run.largest_block);
    ++holdings_.try_emplace(holder.id, Holding{holder, holder.id}).first->second.runs;
  }
  if (attempt.attempt != 0) reruns_[task] = attempt.attempt;
  return differs;
}

void ShuffleLedger::lose(TaskId task) {
  const auto output = outputs_.find(task);
  if (output != outputs_.end() && !output->second.runs.empty() && lost_.insert(task).second)
    forget_holder(output->second);
}

void ShuffleLedger::forget_holder(const Output& output) {
  whereabouts_.reset();
  ranks_.reset();
  if (output.runs.empty()) return;
  if ((holdings_.at(output.holder).runs -= static_cast<std::uint32_t>(output.runs.size())) == 0)
    holdings_.erase(output.holder);
}

const std::shared_ptr<const Whereabouts>& ShuffleLedger::whereabouts() {
  if (whereabouts_) return whereabouts_;
  Whereabouts made{key_};
  for (const auto& [worker, holding] : holdings_) made.holdings.push_back(holding);
  for (const auto& [task, attempt] : reruns_) made.committed.reruns.push_back({task.first, task.second, attempt});
  return whereabouts_ = std::make_shared<const Whereabouts>(std::move(made));
}

const RankIndex& ShuffleLedger::ranks(const Shuffle& shuffle) {
  if (ranks_) return *ranks_;
  RankIndex::Runs runs;
  for (const auto& [task, output] : outputs_) {
    for (std::uint32_t sequence = 0; sequence < output.runs.size(); ++sequence)
      runs.push_back(
          {{{task.first, task.second, output.attempt}, sequence}, output.holder, output.runs[sequence].fences});
  }
  return ranks_.emplace(runs, shuffle);
}

std::vector<WorkerId> ShuffleLedger::holders() const {
  std::vector<WorkerId> workers;
  workers.reserve(outputs_.size());
  for (const auto& [task, output] : outputs_) workers.push_back(output.holder);
  return workers;
}

}  // namespace mr::detail
