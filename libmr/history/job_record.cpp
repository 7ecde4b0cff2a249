#include "history/job_record.hpp"

namespace mr {

double JobStatus::progress() const {
  double sum = 0;
  double count = 0;
  for (const StageStatus& stage : stages) {
    sum += stage.progress;
    count += stage.state == StageStatus::State::skipped ? 0 : 1;
  }
  return state == JobState::succeeded ? 1 : count == 0 ? 0 : sum / count;
}

void detail::JobRecord::end(JobState state, std::string error) {
  status.state = state;
  status.error = std::move(error);
  for (StageStatus& stage : status.stages) {
    stage.tasks_running = 0;
    if (stage.state == StageStatus::State::running) stage.state = StageStatus::State::stopped;
  }
  for (AttemptRecord& attempt : details.attempts) {
    if (attempt.outcome == AttemptRecord::Outcome::running) attempt.outcome = AttemptRecord::Outcome::killed;
  }
  for (SideEntry& entry : details.side_data) entry.references = entry.leases = 0;
}

}  // namespace mr
