#pragma once

#include <mr/config.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr {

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

  bool overwrite = false;                      ///< Replace an earlier job's output.
  std::optional<std::string> counters_file{};  ///< Where to write the totals as JSON.
  bool quiet = false;                          ///< No closing summary on stderr.
};

/// Reads the options that every job takes. Throws UsageError; prints and exits for --help.
Options parse_command_line(int argc, const char* const* argv);

}  // namespace mr
