#pragma once

#include <mr/config.hpp>
#include <mr/join.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr {

enum class CombinerRuns { never, once, twice };

/// Ways to run a job that must not change its result, for tests: see mr::testing::same_in_every_shape.
struct Shape {
  std::optional<JoinStrategy> join_strategy{};  ///< For each join that supports it.
  CombinerRuns combiner_runs = CombinerRuns::once;
  bool tiny_buffers = false;         ///< Every few records make a run, and every run spills.
  bool fail_first_attempts = false;  ///< Each task's first attempt is discarded when it ends.
  bool check_views = false;          ///< Under AddressSanitizer, a string_view that is kept too long is caught.
};

/// How jobs run. What is left unset follows the machine, its cgroup and the data.
struct Options {
  static constexpr std::uint64_t kMinMemory = 1 << 20;
  static constexpr std::uint32_t kMaxThreads = 4096;
  static constexpr std::uint32_t kMaxReducers = 100'000;

  std::vector<std::string> paths{};  ///< INPUT... OUTPUT, for Job::input and Job::output.
  Settings settings{};               ///< For Job::config and Context::config.

  std::optional<std::uint32_t> threads{};     ///< How many tasks run at once.
  std::optional<std::uint64_t> memory{};      ///< The engine's budget in bytes.
  std::optional<std::string> scratch{};       ///< The directory for spills.
  std::optional<std::uint32_t> reducers{};    ///< The partitions of each shuffle, and so the part files.
  std::optional<std::uint64_t> split_size{};  ///< Input bytes for each map task.

  std::vector<std::string> files{};                    ///< Side data, as for Job::add_files.
  std::vector<std::string> archives{};                 ///< And for Job::add_archives.
  std::uint64_t cache_size = std::uint64_t{10} << 30;  ///< Of the side data kept in `scratch` between jobs.

  bool overwrite = false;                      ///< Replace an earlier job's output.
  std::optional<std::string> counters_file{};  ///< Where to write the totals as JSON.
  bool quiet = false;                          ///< No closing summary on stderr.
  bool explain = false;                        ///< Print the stages to stdout, and run nothing.
  Shape shape{};
};

/// Reads the options that every job takes. Throws UsageError; prints and exits for --help.
Options parse_command_line(int argc, const char* const* argv);

}  // namespace mr
