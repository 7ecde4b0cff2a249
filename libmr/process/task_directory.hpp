#pragma once

#include <boost/filesystem/path.hpp>
#include <mr/pipe.hpp>

#include "process/spawn.hpp"

namespace mr::detail {

/// Where a command runs: a directory with the side files, and a process group. Both go with this object, and also if
/// this process is killed.
class TaskDirectory {
 public:
  explicit TaskDirectory(Scope& scope);
  TaskDirectory(const TaskDirectory&) = delete;
  TaskDirectory& operator=(const TaskDirectory&) = delete;
  ~TaskDirectory();

  /// Starts the command on those descriptors. The caller reaps it. Throws Error if it cannot run.
  [[nodiscard]] pid_t start(const Command& command, std::vector<int> descriptors) const;
  void kill_all() const;

  /// Makes what the command has left in its output directory a part of the job's output.
  void keep_written_files() const;

 private:
  /// A process that is killed and reaped when this goes.
  struct Helper {
    ~Helper();

    pid_t pid;
  };

  void link_side_files() const;
  void link_named_path(const boost::filesystem::path& word) const;
  [[nodiscard]] std::string find_program(const Command& command) const;
  [[nodiscard]] Settings variables() const;
  [[nodiscard]] boost::filesystem::path work() const { return root_ / "work"; }
  [[nodiscard]] boost::filesystem::path written() const { return root_ / "output"; }

  Scope& scope_;
  boost::filesystem::path root_;
  std::pair<File, File> lifeline_;
  Helper leader_;  ///< It has ended. Until it is reaped, the group's number is never another's.
  Helper guard_;   ///< Outside of the group. It ends that and removes the directory when the lifeline closes.
};

}  // namespace mr::detail
