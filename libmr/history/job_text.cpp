#include "history/job_text.hpp"

#include <fmt/format.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>
#include <numeric>

#include "counters/builtin_groups.hpp"
#include "history/amounts.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

class ShownNames {
 public:
  explicit ShownNames(const JobCounts& counts) {
    for (const BuiltinGroup& group : kBuiltinGroups) names_[{group.name, ""}] = group.display_name;
    for (const DisplayName& name : counts.display_names) names_[{name.group, name.name}] = name.shown;
  }

  [[nodiscard]] std::string of(std::string_view group, std::string_view name, std::size_t width) const {
    const auto found = name.empty() ? names_.end() : names_.find({group, name});
    return one_line(found != names_.end() ? found->second : name, width);
  }
  [[nodiscard]] std::string of_group(std::string_view group, std::size_t width) const {
    const auto found = names_.find({group, ""});
    return one_line(found != names_.end() ? found->second : group, width);
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> names_;
};

/// The indexes of at most `count` stages that have begun, in order: those of the highest rank.
template <class Rank>
std::vector<std::size_t> chosen_stages(const JobStatus& status, std::size_t count, Rank rank) {
  std::vector<std::size_t> indexes(status.stages.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::erase_if(indexes, [&](std::size_t index) { return status.stages[index].tasks == 0; });
  std::ranges::stable_sort(indexes, std::greater{}, [&](std::size_t index) { return rank(status.stages[index]); });
  indexes.resize(std::min(count, indexes.size()));
  std::ranges::sort(indexes);
  return indexes;
}

std::string stage_table(const JobStatus& status, std::size_t rows, std::size_t name_width) {
  constexpr std::string_view kRow = "  {:>5} {:>11} {:>9} {:>8} {:>8}  {}\n";
  const auto shown = chosen_stages(status, rows, [](const StageStatus& stage) { return stage.elapsed; });
  std::string text = shown.empty() ? "" : fmt::format(kRow, "stage", "tasks", "time", "rows in", "rows out", "steps");
  for (const std::size_t index : shown) {
    const StageStatus& stage = status.stages[index];
    text += fmt::format(kRow, index + 1,
                        stage.tasks_done == stage.tasks ? fmt::to_string(stage.tasks)
                                                        : fmt::format("{}/{}", stage.tasks_done, stage.tasks),
                        short_time(stage.elapsed), short_count(stage.records_in), short_count(stage.records_out),
                        one_line(stage.name, name_width));
  }
  const auto begun = static_cast<std::size_t>(std::ranges::count_if(status.stages, &StageStatus::tasks));
  std::vector<std::size_t> skipped;
  for (std::size_t index = 0; index < status.stages.size(); ++index) {
    if (status.stages[index].state == StageStatus::State::skipped) skipped.push_back(index + 1);
  }
  if (!skipped.empty()) text += fmt::format("  broadcast, so not needed: stage {}\n", fmt::join(skipped, ", "));
  return begun > shown.size() ? text + fmt::format("  ... and {} quicker stages\n", begun - shown.size()) : text;
}

std::string totals_lines(const Counters& totals) {
  const auto total = [&](auto... counters) { return static_cast<std::uint64_t>((totals.get(counters) + ...)); };
  std::vector<std::string> parts;
  const auto add = [&parts](std::string_view what, std::uint64_t amount, std::string (*show)(std::uint64_t)) {
    if (amount != 0) parts.push_back(fmt::format("{} {}", what, show(amount)));
  };
  const auto line = [&parts] {
    return parts.empty() ? "" : fmt::format("  {}\n", fmt::join(std::exchange(parts, {}), ", "));
  };
  add("read", total(Builtin::BYTES_READ), short_size);
  add("shuffled", total(Builtin::MAP_OUTPUT_MATERIALIZED_BYTES), short_size);
  add("spilled", total(Builtin::FILE_BYTES_WRITTEN) - total(Builtin::BYTES_WRITTEN), short_size);
  add("wrote", total(Builtin::BYTES_WRITTEN), short_size);
  std::string text = line();
  add("unmatched left rows", total(Builtin::JOIN_UNMATCHED_LEFT_ROWS), short_count);
  add("unmatched right rows", total(Builtin::JOIN_UNMATCHED_RIGHT_ROWS), short_count);
  add("header rows", total(Builtin::HEADER_ROWS_SKIPPED), short_count);
  add("formula cells guarded", total(Builtin::FORMULA_CELLS_GUARDED), short_count);
  add("bad records", total(Builtin::MAP_SKIPPED_RECORDS), short_count);
  add("failed attempts", total(Builtin::NUM_FAILED_MAPS, Builtin::NUM_FAILED_REDUCES), short_count);
  add("lost workers", total(Builtin::LOST_WORKERS), short_count);
  return text + line();
}

std::string user_counter_lines(const JobCounts& counts, std::size_t rows) {
  constexpr std::size_t kNameWidth = 28;
  const ShownNames names(counts);
  std::vector<const Counters::Groups::value_type*> groups;
  for (const auto& group : counts.totals.groups()) {
    if (!is_builtin_group(group.first)) groups.push_back(&group);
  }
  // A group with a counter for each of many values must not hide the others.
  std::ranges::stable_sort(groups, {}, [](const auto* group) { return group->second.size(); });
  std::string text;
  std::size_t count = 0;
  for (const auto* const entry : groups) {
    const auto& [group, values] = *entry;
    for (const auto& [name, value] : values) {
      if (++count > rows) continue;
      text += fmt::format("  {:<42} {:>12}\n",
                          names.of_group(group, kNameWidth) + ": " + names.of(group, name, kNameWidth), value);
    }
  }
  return count > rows ? text + fmt::format("  ... and {} more, which `mr job counters` shows\n", count - rows) : text;
}

std::string pace_of(const StageStatus& stage) {
  // Less would be a guess.
  constexpr double kKnownProgress = 0.01;
  if (stage.state != StageStatus::State::running) return short_time(stage.elapsed);
  if (stage.progress < kKnownProgress || stage.elapsed.count() == 0) return "starting";
  const std::chrono::duration<double> total = stage.elapsed / stage.progress;
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(stage.input_bytes) / total.count());
  const auto left = std::chrono::ceil<std::chrono::seconds>(total - stage.elapsed);
  return fmt::format("{}/s, {} left", short_size(rate),
                     left < std::chrono::minutes(1) ? fmt::format("{} s", left.count()) : short_time(left));
}

}  // namespace

std::string one_line(std::string_view text, std::size_t width) {
  std::size_t size = std::min(text.size(), width);
  while (size != 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  const std::string escaped = fmt::format("{:?}", text.substr(0, size));
  return escaped.substr(1, escaped.size() - 2) + (size < text.size() ? "..." : "");
}

std::string_view name_of(JobState state) {
  return std::array{"running", "succeeded", "failed", "cancelled", "lost"}.at(static_cast<std::size_t>(state));
}

std::string notes_of(const JobStatus& status) {
  std::string text;
  for (const std::string& note : status.notes) text += fmt::format("Note: {}\n", printable(note));
  return text;
}

std::string summary_of(const JobRecord& record, Length length) {
  constexpr std::array kStates{"has been running for", "succeeded in", "failed after", "was cancelled after",
                               "was lost after"};
  const JobStatus& status = record.status;
  const auto limit = [&](std::size_t on_one_screen) { return length == Length::full ? kAll : on_one_screen; };
  std::string text = fmt::format("Job {} ({}) {} {}.\n", status.id, one_line(status.name, limit(40)),
                                 kStates.at(static_cast<std::size_t>(status.state)), short_time(status.elapsed));
  text += stage_table(status, limit(4), limit(60)) + totals_lines(record.counts.totals) +
          user_counter_lines(record.counts, 8);
  for (const std::string& hint : std::span(status.hints).first(std::min(status.hints.size(), limit(2))))
    text += fmt::format("Hint: {}\n", printable(hint));
  text += notes_of(status);
  if (!status.error.empty()) return text + fmt::format("Error: {}\n", printable(status.error));
  if (status.outputs.empty()) return text;
  return text + fmt::format("{} {}\n", status.state == JobState::succeeded ? "Wrote" : "Writing",
                            one_line(fmt::format("{}", fmt::join(status.outputs, ", ")), limit(300)));
}

std::string counters_as_text(const JobCounts& counts) {
  const ShownNames names(counts);
  std::string builtin;
  std::string users;
  for (const auto& [group, values] : counts.totals.groups()) {
    const bool is_builtin = is_builtin_group(group);
    std::string lines;
    for (const auto& [name, value] : values) {
      if (value != 0 || !is_builtin) lines += fmt::format("  {:<32} {:>15}\n", names.of(group, name, kAll), value);
    }
    if (!lines.empty()) (is_builtin ? builtin : users) += names.of_group(group, kAll) + "\n" + lines;
  }
  return builtin + users;
}

std::string logs_as_text(const JobDetails& details) {
  constexpr std::array kOutcomes{"running", "succeeded", "failed", "killed", "lost", "discarded"};
  std::string text;
  for (const AttemptRecord& attempt : details.attempts) {
    const std::string& worker = details.workers.at(attempt.worker).name;
    text += fmt::format("== stage {}, task {}, attempt {}{}: {} ({})\n{}", attempt.stage, attempt.task, attempt.attempt,
                        worker.empty() ? "" : " on " + worker, kOutcomes.at(static_cast<std::size_t>(attempt.outcome)),
                        one_line(attempt.input, kAll), printable(attempt.log));
    if (!text.ends_with('\n')) text += '\n';
    if (!attempt.status.empty()) text += fmt::format("Status: {}\n", one_line(attempt.status, kAll));
    if (!attempt.error.empty()) text += fmt::format("Error: {}\n", printable(attempt.error));
  }
  for (const WorkerRecord& worker : details.workers) {
    if (!worker.loss.empty()) text += fmt::format("== {} was lost\n{}\n", worker.name, printable(worker.loss));
  }
  return text;
}

std::string progress_bars(const JobStatus& status, std::size_t rows) {
  constexpr std::size_t kBarWidth = 20;
  const auto rank = [](const StageStatus& stage) {
    return std::pair(stage.state == StageStatus::State::running, stage.start);
  };
  std::string text;
  for (const std::size_t index : chosen_stages(status, rows, rank)) {
    const StageStatus& stage = status.stages[index];
    const std::string done(static_cast<std::size_t>(stage.progress * kBarWidth), '#');
    text += fmt::format("stage {}/{} [{:.<{}}] {:>3}%  {:<21}  {}\n", index + 1, status.stages.size(), done, kBarWidth,
                        static_cast<int>(100 * stage.progress), pace_of(stage), one_line(stage.name, 100));
  }
  return text;
}

std::string progress_line(const JobStatus& status) {
  constexpr std::size_t kMostStages = 3;
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < status.stages.size() && parts.size() < kMostStages; ++index) {
    const StageStatus& stage = status.stages[index];
    if (stage.state != StageStatus::State::running) continue;
    parts.push_back(fmt::format("stage {}/{} at {}%, {}", index + 1, status.stages.size(),
                                static_cast<int>(100 * stage.progress), pace_of(stage)));
  }
  if (parts.empty()) parts.emplace_back(status.progress() == 0 ? "starting" : "finishing");
  return fmt::format("Job {} after {}: {}\n", status.id, short_time(status.elapsed), fmt::join(parts, "; "));
}

}  // namespace mr::detail
