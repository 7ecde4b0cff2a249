/// The jobs that this user runs and has run on this host. See docs/watching.md.
#pragma once

#include <mr/counters.hpp>

#include <chrono>
#include <string>
#include <vector>

namespace mr {

enum class JobState {
  running,
  succeeded,
  failed,
  cancelled,
  lost,  ///< Its driver ended without a word, as after SIGKILL.
};

struct StageStatus {
  enum class State {
    waiting,
    running,
    done,
    skipped,  ///< Its join was broadcast, so an earlier stage did its work.
    stopped,  ///< The job ended first.
  };

  std::string name;  ///< Its steps.
  State state = State::waiting;
  std::uint32_t tasks = 0;  ///< Known once it has started.
  std::uint32_t tasks_done = 0;
  std::uint32_t tasks_running = 0;
  double progress = 0;                ///< From 0 to 1.
  std::chrono::milliseconds start{};  ///< Since the job's.
  std::chrono::milliseconds elapsed{};
  std::uint64_t input_bytes = 0;  ///< Estimated for compressed files, and 0 for a pipe.

  // Of the tasks that are done.
  std::uint64_t records_in = 0;
  std::uint64_t records_out = 0;
  std::uint64_t spilled_bytes = 0;
};

struct JobStatus {
  std::string id;
  std::string name;
  JobState state = JobState::running;
  std::chrono::milliseconds started{};  ///< Since 1970, in UTC.
  std::chrono::milliseconds elapsed{};
  std::vector<std::string> outputs{};
  std::string error{};
  std::vector<StageStatus> stages{};
  std::vector<std::string> hints{};  ///< Why it was slow, where that is known.
  std::vector<std::string> notes{};  ///< What was taken on trust in reading its input, such as a header.

  /// From 0 to 1, with all stages taken as equal.
  [[nodiscard]] double progress() const;
};

/// Newest first.
std::vector<JobStatus> list_jobs();

// These take a job's id, or "last" for the one that started last, and throw Error if there is no such job.

JobStatus job_status(std::string_view id);
/// Of a running job, as of the last second or so: its tasks that are done, and what the running ones have counted.
Counters job_counters(std::string_view id);
/// Has a job of any process cancelled, and waits until it has ended. Returns how it did.
JobStatus kill_job(std::string_view id);

}  // namespace mr
