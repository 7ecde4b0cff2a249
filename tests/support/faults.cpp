// Takes the place of libc's calls, so that a program meets the faults that clusters have. $MR_TEST_FAULT is:
//   no-locks, local-locks   flock fails, or excludes nobody
//   stale:NAME              reading a file with that in its path fails, in the first process that tries
//   hung:NAME               the same never returns
//   frozen-start            the first process that listens is stopped
// The first process is the one that creates the file `faulty` in the working directory.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace {

const std::string& chosen_fault() {
  const char* const value = std::getenv("MR_TEST_FAULT");  // NOLINT(concurrency-mt-unsafe): none is ever set
  static const std::string& fault = *new std::string(value != nullptr ? value : "");
  return fault;
}

bool is_first_process() {
  static const bool is_first = open("faulty", O_CREAT | O_EXCL | O_CLOEXEC, 0600) >= 0;
  return is_first;
}

bool strikes(int descriptor) {
  const std::size_t colon = chosen_fault().find(':');
  if (colon == std::string::npos) return false;
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  return path.find(chosen_fault().substr(colon + 1)) != std::string::npos && is_first_process();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved
extern "C" int flock(int descriptor, int operation) noexcept {
  if (chosen_fault() == "local-locks") return 0;
  if (chosen_fault() != "no-locks") return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  errno = ENOLCK;
  return -1;
}

extern "C" int listen(int socket, int backlog) noexcept {
  if (chosen_fault() == "frozen-start" && is_first_process()) kill(getpid(), SIGSTOP);
  return static_cast<int>(syscall(SYS_listen, socket, backlog));
}

extern "C" ssize_t pread(int descriptor, void* into, std::size_t size, off_t offset) {
  if (!strikes(descriptor)) return syscall(SYS_pread64, descriptor, into, size, offset);
  while (chosen_fault().starts_with("hung")) pause();
  errno = ESTALE;
  return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
