#pragma once

#include <sys/types.h>

#include "messages.hpp"
#include "stderr_relay.hpp"

namespace mr::actors {

/// A worker process, as its parent sees it. It is killed when this object goes, or the thread that made it. Its stderr
/// is passed on, and the end of that is kept.
class WorkerProcess {
 public:
  struct Program {
    std::string path;
    std::string name;
    std::string library_directory{};  ///< Searched first, if there is one.
  };

  /// Returns once it listens. Throws Error if it cannot run, and TransientError if it may next time. It
  /// gives up once `is_unwanted`.
  WorkerProcess(const Program& program, const WorkerSetup& setup, const std::function<bool()>& is_unwanted);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  [[nodiscard]] const WorkerJoined& joined() const { return joined_; }

  /// For when its connection has ended. The cause is empty if it has not died by itself.
  [[nodiscard]] Loss autopsy();

 private:
  void end();

  pid_t pid_ = 0;  ///< Until it is reaped.
  int signal_ = 0;
  WorkerJoined joined_;
  StderrRelay stderr_;
};

}  // namespace mr::actors
