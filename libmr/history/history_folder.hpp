/// The history is a folder. A job's record is ID.job. While the job runs, its driver holds a lock on ID.live, and
/// anything that is written to that file asks it to stop.
#pragma once

#include <optional>

#include "history/record_format.hpp"

namespace mr::detail {

/// Ids sort by the time at which they were made.
std::string new_job_id(std::chrono::system_clock::time_point now);

/// Throws Error if neither XDG_STATE_HOME nor HOME is set.
std::string history_folder();

/// `id` may be "last". A job whose driver has gone comes back as lost. Throws Error if there is no such job.
JobRecord read_job(std::string_view id, RecordPart up_to);

/// A driver's side of it. A history that cannot be written is no error.
class HistoryEntry {
 public:
  explicit HistoryEntry(std::string id) : id_(std::move(id)) {}

  void save(const JobRecord& record) noexcept;
  [[nodiscard]] bool is_asked_to_stop() const noexcept;

 private:
  std::string id_;
  std::optional<File> live_;
};

struct HistoryLimits {
  std::chrono::hours age{30 * 24};
  std::size_t jobs = 1000;
  std::uint64_t bytes = 256 << 20;
};

/// Removes the oldest records until the rest are within the limits. The newest and those of running jobs stay.
void prune_history(const HistoryLimits& limits = {});

}  // namespace mr::detail
