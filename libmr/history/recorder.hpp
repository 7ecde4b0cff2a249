#pragma once

#include "history/job_record.hpp"
#include "schedule/job_shape.hpp"
#include "schedule/orders.hpp"

namespace mr::detail {

/// Writes a job's record from what the coordinator orders and hears. Does no I/O and reads no clock; times are since
/// the job's start.
class Recorder {
 public:
  explicit Recorder(const Plan& plan);

  /// Also changes the slots of one that is known.
  void add_worker(WorkerId worker, WorkerRecord record);
  void lose_worker(WorkerId worker, const std::string& cause);

  void start(const Start& order, const JobShape& shape, Time now);
  // What is said of an attempt that is not running on that worker is ignored.
  void note_progress(WorkerId worker, Progress progress);
  void finish(WorkerId worker, const AttemptReport& report, Time now);
  void cancel(const AttemptId& attempt);
  void discard(const AttemptId& attempt, Time now);

  [[nodiscard]] std::vector<StageStatus> stages(Time now) const;
  /// Adds what the running attempts have counted so far.
  void add_running(Counters& totals) const;
  /// All but the side data.
  [[nodiscard]] JobDetails details(Time now) const;
  /// For each stage, the file that is most of its input and cannot be cut; or empty.
  [[nodiscard]] std::vector<std::string> unsplittable_files() const;
  /// Sentences on the findings of the stages that are done.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Running {
    std::uint64_t number = 0;  ///< In the order of their starts, from 1.
    WorkerId worker = 0;
    AttemptRecord record{};
    bool is_cancelled = false;
    Progress progress{};
  };
  struct Success {
    std::uint64_t number = 0;
    std::uint32_t attempt = 0;
  };
  struct StageNotes {
    Stage shape;
    StageStatus status;
    std::map<ShuffleId, ShuffleSize> written{};
    std::vector<ShuffleId> tables{};
    Tally tally{};
    /// By task, the last attempt that succeeded. A rerun adds nothing to the sums.
    PagedList<Success> successes{};
    std::uint64_t most_records = 0;  ///< That one of its attempts has read.
    Time longest{};
    std::string unsplittable_file{};
    std::optional<Findings> findings{};  ///< Of its tasks that have succeeded.
  };

  void open(StageNotes& stage, const TaskSpec& spec, const JobShape& shape, Time now);
  [[nodiscard]] Running* find(WorkerId worker, const AttemptId& attempt);
  void copy_report(AttemptRecord& attempt, const AttemptReport& report);
  void end(const AttemptId& id, AttemptRecord::Outcome outcome, Time now);
  [[nodiscard]] bool is_worth_listing(const AttemptRecord& attempt);
  void add_success(StageNotes& stage, const AttemptReport& report);
  void add_flows(std::uint32_t number, const std::multimap<ShuffleId, std::uint32_t>& readers, JobDetails& to) const;

  const Plan& plan_;
  std::vector<StageNotes> stages_;
  std::vector<WorkerRecord> workers_;
  std::map<WorkerId, std::uint32_t> worker_indexes_;
  std::uint64_t started_ = 0;
  std::map<std::uint64_t, AttemptRecord> ended_;  ///< Those that are listed, by number.
  std::map<AttemptId, Running> running_;
  std::map<ShuffleId, std::vector<HotKey>> hot_keys_;
  std::size_t log_bytes_ = 0;
};

}  // namespace mr::detail
