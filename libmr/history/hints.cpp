#include "history/hints.hpp"

#include <fmt/core.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>

#include "history/amounts.hpp"

namespace mr::detail {
namespace {

/// A stage is worth a hint if it takes this long, and a fifth of the job's time.
constexpr std::chrono::seconds kSlowStage(1);

std::string skew_hint(std::uint32_t number, const StageStatus& stage, const JobDetails& details) {
  const auto is_shuffled = [&](const Flow& flow) { return flow.to == number && flow.kind == Flow::Kind::shuffle; };
  if (stage.state != StageStatus::State::done || std::ranges::none_of(details.flows, is_shuffled)) return {};
  // With two partitions, one always has half.
  const double most = std::max(0.5, 1.5 / stage.tasks) * static_cast<double>(stage.records_in);
  const auto largest = std::ranges::find_if(details.attempts, [&](const AttemptRecord& attempt) {
    return attempt.stage == number && static_cast<double>(attempt.records_in) > most;
  });
  if (largest == details.attempts.end()) return {};
  const std::string hint = fmt::format("Partition {} of stage {} holds {}% of its records", largest->task, number,
                                       100 * largest->records_in / stage.records_in);
  const auto key = std::ranges::find_if(details.hot_keys, [&](const HotKeyRecord& hot) {
    return hot.stage == number && hot.partition == largest->task && 4 * hot.records > largest->records_in;
  });
  if (key == details.hot_keys.end()) return hint + ". Check the partitioner.";
  return fmt::format("{}, about {} of them with the key {}. Filter, combine or split that key.", hint,
                     short_count(key->records), key->key);
}

}  // namespace

std::vector<std::string> hints_for(const std::vector<StageStatus>& stages, const JobDetails& details,
                                   const std::vector<std::string>& unsplittable_files) {
  std::chrono::milliseconds job_time{};
  std::uint64_t spilled = 0;
  for (const StageStatus& stage : stages) {
    job_time = std::max(job_time, stage.start + stage.elapsed);
    spilled += stage.spilled_bytes;
  }
  std::uint32_t slots = 0;
  for (const WorkerRecord& worker : details.workers) slots += worker.loss.empty() ? worker.slots : 0;

  std::vector<std::string> hints;
  for (std::uint32_t index = 0; index < stages.size() && slots > 1; ++index) {
    if (stages[index].elapsed < kSlowStage || 5 * stages[index].elapsed < job_time) continue;
    if (std::string skew = skew_hint(index + 1, stages[index], details); !skew.empty())
      hints.push_back(std::move(skew));
    if (unsplittable_files[index].empty()) continue;
    hints.push_back(
        fmt::format("{} cannot be split, so one task read most of stage {}'s input. Store it as several files.",
                    in_quotes(unsplittable_files[index]), index + 1));
  }
  std::uint64_t shuffled = 0;
  for (const Flow& flow : details.flows) shuffled += flow.kind == Flow::Kind::shuffle ? flow.bytes : 0;
  // Spills are compressed, so this is a good part of the data.
  if (job_time >= kSlowStage && shuffled != 0 && 5 * spilled >= shuffled) {
    hints.push_back(
        fmt::format("{} were spilled to disk for {} of shuffled data. Give it more --memory, or a faster --scratch.",
                    short_size(spilled), short_size(shuffled)));
  }
  return hints;
}

}  // namespace mr::detail
