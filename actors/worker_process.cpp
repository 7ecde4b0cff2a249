#include "worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "process/environment.hpp"
#include "process/spawn.hpp"
#include "worker/worker_entry.hpp"

namespace mr::actors {
namespace {

std::pair<File, File> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_io("a worker", "start");
  return {File(ends[0], "a worker"), File(ends[1], "a worker")};
}

pid_t spawn_worker(const WorkerProcess::Program& program, const File& setup, const File& errors) try {
  static_assert(kSetupDescriptor == 3);
  Launch launch{program.path,
                {program.name, std::string(kWorkerFlag)},
                {Launch::kNowhere, STDOUT_FILENO, errors.descriptor(), setup.descriptor()}};
  if (!program.library_directory.empty()) {
    const std::optional<std::string> others = variable("LD_LIBRARY_PATH");
    launch.environment["LD_LIBRARY_PATH"] = program.library_directory + (others ? ":" + *others : "");
  }
  return spawn(launch);
} catch (const std::system_error& failure) {
  const int error = failure.code().value();
  const std::string message =
      fmt::format("cannot run {} from {}: {}.", program.name, program.path, failure.code().message());
  if (error == ETXTBSY || error == EAGAIN || error == ENOMEM) throw TransientError(message);
  throw Error(message + "\nIt has to be built for this host, and --scratch must not be mounted noexec.");
}

}  // namespace

WorkerProcess::WorkerProcess(const Program& program, const WorkerSetup& setup,
                             const std::function<bool()>& is_unwanted) {
  constexpr int kRoundMs = 50;
  constexpr int kRoundsOfAMinute = 1200;
  std::optional<File> setup_socket;
  {
    auto [ours, theirs] = socket_pair();
    auto [from_stderr, to_stderr] = pipe_ends("a worker");
    write_message(ours.descriptor(), setup);
    stderr_.start(std::move(from_stderr));
    pid_ = spawn_worker(program, theirs, to_stderr);
    setup_socket.emplace(std::move(ours));
  }
  try {
    pollfd answer{setup_socket->descriptor(), POLLIN, 0};
    for (int round = 0; TEMP_FAILURE_RETRY(poll(&answer, 1, kRoundMs)) != 1; ++round) {
      if (round == kRoundsOfAMinute || is_unwanted())
        throw RelayedFailure(
            {Failure::Kind::transient, program.name + " did not start as a worker: it gave no answer."});
    }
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
  const std::optional<int> ending = pid_ == 0 ? std::nullopt : reap_within(pid_, std::chrono::milliseconds(500));
  if (!ending) return {};
  const int status = *ending;
  pid_ = 0;
  end();
  if (WIFEXITED(status) && WEXITSTATUS(status) == kDriverIsGone) return {};
  signal_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  std::string cause = fmt::format("it {}.", describe_ending(status));
  if (const std::string tail = stderr_.finish(); !tail.empty()) cause += " Its stderr ended with:\n" + tail;
  return {true, std::move(cause)};
}

void WorkerProcess::end() {
  if (const pid_t pid = std::exchange(pid_, 0)) {
    kill(pid, SIGKILL);
    // One that waits for a disk cannot end before that answers.
    if (!reap_within(pid, std::chrono::seconds(5)))
      std::thread([pid] { TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0)); }).detach();
  }
  stderr_.finish();
}

}  // namespace mr::actors
