#pragma once

#include "history/job_monitor.hpp"
#include "history/recorder.hpp"
#include "schedule/scheduler.hpp"
#include "schedule/side_references.hpp"
#include "side_data/side_cache.hpp"

namespace mr::detail {

/// Keeps a job's monitor up to date with what its coordinator knows.
class Reporter {
 public:
  Reporter(JobMonitor& monitor, const Recorder& recorder, const Scheduler& scheduler, const SideReferences& references,
           const std::map<std::string, SideFile>& side_files)
      : monitor_(monitor),
        recorder_(recorder),
        scheduler_(scheduler),
        references_(references),
        side_files_(side_files) {}

  /// The stages; and the rest, whose cost grows with the tasks, as often as a small share of the time allows.
  void update();
  void update_all();

 private:
  JobMonitor& monitor_;
  const Recorder& recorder_;
  const Scheduler& scheduler_;
  const SideReferences& references_;
  const std::map<std::string, SideFile>& side_files_;
  std::chrono::steady_clock::time_point all_due_;
};

}  // namespace mr::detail
