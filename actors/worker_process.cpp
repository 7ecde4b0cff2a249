#include "worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "report.hpp"
#include "worker/worker_entry.hpp"

namespace mr::actors {
namespace {

std::pair<File, File> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_io("a worker", "start");
  return {File(ends[0], "a worker"), File(ends[1], "a worker")};
}

std::pair<File, File> pipe_ends() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_io("a worker", "start");
  return {File(ends[0], "a worker"), File(ends[1], "a worker")};
}

std::vector<std::string> environment_for(const WorkerProcess::Program& program) {
  constexpr std::string_view kLibraryPath = "LD_LIBRARY_PATH=";
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  if (program.library_directory.empty()) return variables;
  const auto found =
      std::ranges::find_if(variables, [&](const std::string& one) { return one.starts_with(kLibraryPath); });
  if (found == variables.end()) {
    variables.push_back(std::string(kLibraryPath) + program.library_directory);
  } else {
    found->insert(kLibraryPath.size(), program.library_directory + ":");
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& one) { return one.data(); });
  return pointers;
}

pid_t spawn(const WorkerProcess::Program& program, const File& setup, const File& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, setup.descriptor(), kSetupDescriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, kSetupDescriptor + 1);
  std::vector<std::string> arguments{program.name, std::string(kWorkerFlag)};
  std::vector<std::string> variables = environment_for(program);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.path.c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  const std::string message =
      fmt::format("cannot run {} from {}: {}.", program.name, program.path, std::generic_category().message(error));
  if (error == ETXTBSY || error == EAGAIN || error == ENOMEM) throw TransientError(message);
  throw Error(message + "\nIt has to be built for this host, and --scratch must not be mounted noexec.");
}

}  // namespace

WorkerProcess::WorkerProcess(const Program& program, const WorkerSetup& setup) {
  constexpr int kStartTimeoutMs = 60'000;
  std::optional<File> setup_socket;
  {
    auto [ours, theirs] = socket_pair();
    auto [from_stderr, to_stderr] = pipe_ends();
    write_message(ours.descriptor(), setup);
    stderr_reader_ = std::jthread(
        [this, pipe = std::move(from_stderr)](const std::stop_token& stop) { pass_on_stderr(stop, pipe); });
    pid_ = spawn(program, theirs, to_stderr);
    setup_socket.emplace(std::move(ours));
  }
  try {
    pollfd answer{setup_socket->descriptor(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&answer, 1, kStartTimeoutMs)) != 1) throw Error("no answer");
    joined_ = expect<WorkerJoined>(read_message(answer.fd));
  } catch (const RelayedFailure&) {
    end();
    throw;
  } catch (const std::exception&) {
    const std::string cause = autopsy().cause;
    end();
    const std::string message =
        fmt::format("{} did not start as a worker: {}", program.name, cause.empty() ? "it gave no answer." : cause);
    if (signal_ == SIGKILL || signal_ == SIGTERM) throw TransientError(message);
    throw Error(message + (cause.find("shared librar") == std::string::npos
                               ? ""
                               : "\nInstall that library there, or ship it with --libs."));
  }
}

Loss WorkerProcess::autopsy() {
  // A process closes its sockets a moment before it can be reaped.
  constexpr int kWaitsOfOneMs = 500;
  int status = 0;
  for (int waits = 0; pid_ == 0 || waitpid(pid_, &status, WNOHANG) == 0; ++waits) {
    if (pid_ == 0 || waits == kWaitsOfOneMs) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  pid_ = 0;
  end();
  if (WIFEXITED(status) && WEXITSTATUS(status) == kDriverIsGone) return {};
  signal_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const char* const name = sigabbrev_np(signal_);
  std::string cause = signal_ == 0
                          ? fmt::format("it exited with status {}.", WEXITSTATUS(status))
                          : fmt::format("it was killed by signal {} (SIG{}){}.", signal_, name != nullptr ? name : "RT",
                                        signal_ == SIGKILL ? ", perhaps for lack of memory" : "");
  while (stderr_tail_.ends_with('\n')) stderr_tail_.pop_back();
  if (!stderr_tail_.empty()) cause += " Its stderr ended with:\n" + stderr_tail_;
  return {true, std::move(cause)};
}

void WorkerProcess::pass_on_stderr(const std::stop_token& stop, const File& pipe) {
  constexpr std::size_t kTailBytes = 4 << 10;
  constexpr int kStopCheckMs = 50;
  std::array<char, 1 << 16> buffer{};
  // A child of the worker may keep the pipe open. What the worker wrote is all there by the time of the stop.
  for (bool is_last = false; !is_last;) {
    is_last = stop.stop_requested();
    pollfd readable{pipe.descriptor(), POLLIN, 0};
    if (poll(&readable, 1, is_last ? 0 : kStopCheckMs) != 1) continue;
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe.descriptor(), buffer.data(), buffer.size()));
    if (count <= 0) return;
    const std::string text(buffer.data(), static_cast<std::size_t>(count));
    report(text);
    stderr_tail_ += text;
    stderr_tail_.erase(0, stderr_tail_.size() - std::min(stderr_tail_.size(), kTailBytes));
  }
}

void WorkerProcess::end() {
  if (const pid_t pid = std::exchange(pid_, 0)) {
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
  }
  stderr_reader_ = {};
}

}  // namespace mr::actors
