#pragma once

#include <mr/config.hpp>
#include <mr/detail/batch_writer.hpp>
#include <mr/detail/buffer.hpp>
#include <mr/detail/counter_table.hpp>
#include <mr/detail/output_file.hpp>
#include <mr/detail/pulse.hpp>

namespace mr::detail {

using ShuffleId = std::uint32_t;
using OutputId = std::uint32_t;

/// One try at one task. Never reused within a job, which is how a late report is recognized.
struct AttemptId {
  std::uint32_t stage = 0;
  std::uint32_t task = 0;
  std::uint32_t attempt = 0;

  auto operator<=>(const AttemptId&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// The file and the byte offset of a row; empty after a shuffle.
struct RowPlace {
  std::string_view file;
  std::uint64_t offset = 0;
};

/// The stretch of a file that a task reads.
struct FileRange {
  std::string name;
  std::string uri;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// What is the same for all of a worker's tasks.
struct JobEnvironment {
  const Config& config;
  Settings side_files{};                        ///< The path of each, by name.
  bool check_views = false;                     ///< Under AddressSanitizer, give each row its own short-lived memory.
  Compression compression = Compression::none;  ///< Of outputs that choose none.
  std::uint64_t max_bad_records = 0;
  std::string id{};
  std::string scratch{};
  std::size_t max_record = 0;
  std::shared_ptr<CounterNames> counter_names{};
};

/// What any user code runs in: a task, its combiner, or a thread that helps it.
class Scope {
 public:
  Scope(AttemptId attempt, std::uint32_t stage_tasks, const JobEnvironment& environment, Pulse& attempt_pulse)
      : id(attempt), tasks(stage_tasks), job(environment), pulse(attempt_pulse) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  virtual ~Scope() = default;

  [[nodiscard]] RowPlace place() const { return earlier_row ? *earlier_row : reader_place(); }
  [[nodiscard]] virtual RowPlace reader_place() const { return {}; }

  /// Nothing unless the task reads just one file.
  [[nodiscard]] virtual std::optional<FileRange> only_input() const { return std::nullopt; }
  /// Copies a file into the job's first output, under a name that may lie in folders.
  virtual void add_to_output(const std::string& path, const std::string& name);
  /// Call before holding a record of that size. If it is large, this waits until there is memory for it.
  virtual void admit_record(std::size_t /*size*/) {}
  /// Tells the driver how far the attempt is, unless it has just been told.
  virtual void show_progress() {}
  /// For when the pulse is due a beat. Throws if the attempt was cancelled.
  [[gnu::cold]] void show_life();

  const AttemptId id;
  const std::uint32_t tasks;
  const JobEnvironment& job;
  Pulse& pulse;
  bool is_map = true;
  /// Set while a row is worked on that the reader has already passed.
  std::optional<RowPlace> earlier_row;
  CounterTable counters{job.counter_names.get()};
  /// Where an exception was thrown, if the operator knows that better than the reader does.
  std::string failed_at;
  /// An exception came from past the last step, so skipping the current row would not undo it.
  bool has_broken_sink = false;
};

/// What the typed operators of a running attempt get from the engine.
class Task : public Scope {
 public:
  using Scope::Scope;

  [[nodiscard]] virtual Buffer allocate(std::size_t size) = 0;
  /// How much memory each aggregation table may take.
  [[nodiscard]] virtual std::size_t table_bytes() const = 0;
  [[nodiscard]] virtual BatchWriter& shuffle_writer(ShuffleId shuffle) = 0;
  [[nodiscard]] virtual OutputPart& output_part(OutputId output) = 0;
  [[nodiscard]] virtual std::unique_ptr<OpenFolders> open_folders(OutputId output) = 0;

  /// Ends a batch of input: operators finish the work that they put off. Throws if the attempt was cancelled.
  virtual void settle() = 0;
  virtual void count(Builtin counter, std::uint64_t amount) = 0;
  /// Counts records that leave the task, as map or as reduce output.
  virtual void count_output(std::uint64_t records, std::uint64_t shuffled_bytes) = 0;

  /// The index of the current row in the current batch of input.
  std::size_t row = 0;
};

}  // namespace mr::detail
