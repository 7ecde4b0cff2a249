#include "process/spawn.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <thread>

namespace mr::detail {
namespace {

std::vector<std::string> environment_of(const Launch& launch) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (!launch.environment.contains(name) && std::ranges::count(launch.unset, name) == 0) variables.emplace_back(text);
  }
  for (const auto& [name, value] : launch.environment) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& one) { return const_cast<char*>(one.data()); });
  return pointers;
}

}  // namespace

pid_t spawn(const Launch& launch) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int next = 0;
  for (const int descriptor : launch.descriptors) {
    descriptor == Launch::kNowhere ? posix_spawn_file_actions_addopen(&actions, next++, "/dev/null", O_RDWR, 0)
                                   : posix_spawn_file_actions_adddup2(&actions, descriptor, next++);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, next);
  if (!launch.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, launch.group.value_or(0));
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                           (launch.group ? POSIX_SPAWN_SETPGROUP : 0)));
  pid_t pid = 0;
  const int error = posix_spawn(&pid, launch.path.c_str(), &actions, &attributes, pointers_to(launch.arguments).data(),
                                pointers_to(environment_of(launch)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return pid;
}

std::optional<std::string> find_on_path(const std::string& name, const std::string& search_path) {
  std::vector<std::string> directories;
  for (const std::string& directory : boost::split(directories, search_path, boost::is_any_of(":"))) {
    const boost::filesystem::path path = boost::filesystem::absolute(directory) / name;
    boost::system::error_code absent;
    if (access(path.c_str(), X_OK) == 0 && is_regular_file(path, absent)) return path.string();
  }
  return std::nullopt;
}

std::pair<File, File> pipe_ends(const std::string& name) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_io(name, "start");
  return {File(ends[0], name), File(ends[1], name)};
}

std::optional<int> reap_within(pid_t child, std::chrono::milliseconds time) {
  constexpr std::chrono::milliseconds kStep(1);
  int status = 0;
  for (; waitpid(child, &status, WNOHANG) == 0; time -= kStep) {
    if (time < kStep) return std::nullopt;
    std::this_thread::sleep_for(kStep);
  }
  return status;
}

std::string describe_ending(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  const char* const name = sigabbrev_np(signal);
  return fmt::format("was killed by signal {} (SIG{}){}", signal, name != nullptr ? name : "RT",
                     signal == SIGKILL ? ", perhaps for lack of memory" : "");
}

NoBrokenPipeSignal::NoBrokenPipeSignal() {
  sigemptyset(&broken_pipe_);
  sigaddset(&broken_pipe_, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe_, &before_);
}

NoBrokenPipeSignal::~NoBrokenPipeSignal() {
  const int cause = errno;
  const timespec no_wait{};
  sigtimedwait(&broken_pipe_, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  errno = cause;
}

}  // namespace mr::detail
