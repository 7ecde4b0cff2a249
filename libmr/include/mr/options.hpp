#pragma once

#include <mr/compression.hpp>
#include <mr/config.hpp>
#include <mr/join.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr {

enum class CombinerRuns { never, once, twice };

/// Something that goes wrong in the worker process that makes the first attempt at a task, for tests.
struct Fault {
  enum class Kind {
    kill,     ///< SIGKILL.
    freeze,   ///< SIGSTOP.
    hang,     ///< The attempt makes no more progress.
    corrupt,  ///< The blocks that it writes fail their checksums.
  };
  enum class Moment {
    start,  ///< Before it has read anything.
    end,    ///< When it has written everything, and not yet reported.
  };

  Kind kind = Kind::kill;
  std::uint32_t stage = 1;  ///< From 1, as --explain and errors number them.
  std::uint32_t task = 0;
  Moment moment = Moment::start;
  std::uint32_t job = 1;  ///< Among those of the session, from 1.
};

/// Ways to run a job that must not change its result, for tests: see mr::testing::same_in_every_shape.
struct Shape {
  std::optional<JoinStrategy> join_strategy{};  ///< For each join that supports it.
  CombinerRuns combiner_runs = CombinerRuns::once;
  bool tiny_buffers = false;         ///< Every few records make a run, and every run spills.
  bool fail_first_attempts = false;  ///< Each task's first attempt is discarded when it ends.
  bool check_views = false;          ///< Under AddressSanitizer, a string_view that is kept too long is caught.
  std::vector<Fault> faults{};       ///< The job fails if it has no such task.
};

/// How jobs run. What is left unset follows the machine, its cgroup and the data.
struct Options {
  static constexpr std::uint64_t kMinMemory = 1 << 20;
  static constexpr std::uint32_t kMaxThreads = 4096;
  static constexpr std::uint32_t kMaxReducers = 100'000;
  static constexpr std::uint32_t kMaxWorkers = 4096;

  std::vector<std::string> paths{};  ///< INPUT... OUTPUT, for Job::input and Job::output.
  Settings settings{};               ///< For Job::config and Context::config.

  std::optional<std::uint32_t> threads{};     ///< How many tasks run at once in each worker.
  std::optional<std::uint64_t> memory{};      ///< The engine's budget in bytes, in each worker.
  std::optional<std::string> scratch{};       ///< The directory for spills.
  std::optional<std::uint32_t> reducers{};    ///< The partitions of each shuffle, and so the part files.
  std::optional<std::uint64_t> split_size{};  ///< Input bytes for each map task.

  std::optional<std::string> encoding{};     ///< Of text inputs that name none, if it is not UTF-8.
  Compression compress = Compression::none;  ///< Of outputs that name none.
  std::uint64_t max_bad_records = 0;         ///< Skip so many, and list them in `_rejects`: see mr::BadRecord.

  std::vector<std::string> files{};                    ///< Side data, as for Job::add_files.
  std::vector<std::string> archives{};                 ///< And for Job::add_archives.
  std::uint64_t cache_size = std::uint64_t{10} << 30;  ///< Of the side data kept in `scratch` between jobs.

  std::optional<std::uint32_t> workers{};    ///< Run on that many worker processes of this host.
  std::vector<std::string> nodes{};          ///< Or on `mr node` daemons, each as "host:port".
  bool slurm = false;                        ///< Or on each node of the Slurm allocation that this process is in.
  std::optional<std::string> credentials{};  ///< For `nodes`: the directory that `mr cluster init` made.
  std::vector<std::string> libs{};           ///< Comma lists of shared libraries that the nodes lack.
  std::chrono::milliseconds peer_timeout = std::chrono::seconds(8);   ///< A silent worker or node is then given up.
  std::chrono::milliseconds task_timeout = std::chrono::minutes(10);  ///< For a task on a worker without progress.
  bool speculate = true;  ///< Give a task that lags a second attempt on another worker.

  bool overwrite = false;                      ///< Replace an earlier job's output.
  std::optional<std::string> counters_file{};  ///< Where to write the totals as JSON.
  bool quiet = false;                          ///< No progress and no summary on stderr.
  bool history = true;                         ///< Keep a record of each job, for `mr job` and `mr ui`.
  std::string name{};                          ///< Of the jobs in that record, in place of the program's.
  bool explain = false;                        ///< Print the stages to stdout, and run nothing.
  Shape shape{};

  [[nodiscard]] bool is_on_nodes() const { return slurm || !nodes.empty(); }
  [[nodiscard]] bool is_distributed() const { return workers || is_on_nodes(); }
};

/// Of libmr, such as "0.1.0".
std::string_view version();

/// Reads the options that every job takes. Throws UsageError; prints and exits for --help and --version.
Options parse_command_line(int argc, const char* const* argv);

}  // namespace mr
