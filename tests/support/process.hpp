#pragma once

#include <sys/types.h>

#include "support/files.hpp"

namespace mr::test {

/// The path of a program that this build made.
inline std::string program(const std::string& name) { return MR_BIN_DIR "/" + name; }

/// A child process that reads a pipe and whose output is kept. It is killed if it outlives this object.
class Process {
 public:
  struct Ending {
    int status;  ///< The exit status, or minus the signal.
    std::string out;
    std::string err;
  };

  explicit Process(Lines arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  Process& feed(std::string_view bytes);
  void signal(int number) const;

  /// Waits for the end, with the input still open.
  Ending wait();
  /// Closes the input and waits.
  Ending finish();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// What it has written to stderr so far.
  [[nodiscard]] std::string errors() const { return read_file(captured_ / "err"); }

 private:
  TempDir captured_;
  pid_t pid_ = 0;
  int input_ = -1;
};

}  // namespace mr::test
