/// Starting other programs.
#pragma once

#include <mr/config.hpp>
#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <vector>

#include "storage/file.hpp"

namespace mr::detail {

/// It can be read and run even if the file was replaced.
inline constexpr const char* kThisProgram = "/proc/self/exe";

struct Launch {
  static constexpr int kNowhere = -1;
  static constexpr pid_t kNewGroup = 0;

  std::string path;
  std::vector<std::string> arguments;  ///< From the program's name on.
  /// What becomes its descriptors 0, 1, ... It inherits no others.
  std::vector<int> descriptors;
  Settings environment{};  ///< Beside this process's own.
  std::string directory{};
  std::optional<pid_t> group{};
  std::vector<std::string> unset{};  ///< Of this process's variables.
};

/// Throws std::system_error.
pid_t spawn(const Launch& launch);

/// The program that a shell would run for a name without a slash.
std::optional<std::string> find_on_path(const std::string& name, const std::string& search_path);

/// The end to read and the end to write. `name` is for errors.
std::pair<File, File> pipe_ends(const std::string& name);

/// The status of a child that has ended, or does so within `time`. It is then gone.
std::optional<int> reap_within(pid_t child, std::chrono::milliseconds time);

/// "exited with status 1", of a status from waitpid.
std::string describe_ending(int status);

/// While one lives, a write to a closed pipe on its thread only fails.
class NoBrokenPipeSignal {
 public:
  NoBrokenPipeSignal();
  NoBrokenPipeSignal(const NoBrokenPipeSignal&) = delete;
  NoBrokenPipeSignal& operator=(const NoBrokenPipeSignal&) = delete;
  ~NoBrokenPipeSignal();

 private:
  sigset_t broken_pipe_{};
  sigset_t before_{};
};

}  // namespace mr::detail
