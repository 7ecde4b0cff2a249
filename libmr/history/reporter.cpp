#include "history/reporter.hpp"

#include "history/hints.hpp"

namespace mr::detail {

void Reporter::update() {
  constexpr int kTimesItsCost = 200;
  const auto start = std::chrono::steady_clock::now();
  if (start < all_due_)
    return monitor_.with_record(
        [this](JobRecord& record) { record.status.stages = recorder_.stages(monitor_.elapsed()); });
  update_all();
  all_due_ = start + kTimesItsCost * (std::chrono::steady_clock::now() - start);
}

void Reporter::update_all() {
  const Time now = monitor_.elapsed();
  Counters totals;
  try {
    totals = scheduler_.totals();
    if (!scheduler_.over()) recorder_.add_running(totals);
  } catch (const Error&) {
    // A total may pass its limit on the way, and only the final one counts.
  }
  std::vector<StageStatus> stages = recorder_.stages(now);
  JobDetails details = recorder_.details(now);
  for (const auto& [name, file] : side_files_) {
    const SideReferences::Use use = references_.use_of(file.content);
    details.side_data.push_back({name, file.origin, use.attempts, use.most_attempts, use.workers});
  }
  std::vector<std::string> hints = hints_for(stages, details, recorder_.unsplittable_files());
  monitor_.with_record([&](JobRecord& record) {
    record.status.stages = std::move(stages);
    record.status.hints = std::move(hints);
    record.status.notes = recorder_.notes();
    record.counts.totals = std::move(totals);
    record.details = std::move(details);
  });
}

}  // namespace mr::detail
