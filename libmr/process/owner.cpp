#include "process/owner.hpp"

#include <boost/filesystem/operations.hpp>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "encoding/random_token.hpp"

namespace mr::detail {
namespace {

/// Empty if it cannot be told, and "ended" for a zombie.
std::string start_time_of(pid_t process) {
  // By proc(5), counted from the field after the name.
  constexpr std::size_t kState = 0;
  constexpr std::size_t kThreads = 17;
  constexpr std::size_t kStartTime = 19;
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status, '\0');
  std::istringstream rest(status.substr(status.rfind(')') + 1));
  const std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
  if (fields.size() <= kStartTime) return {};
  return fields[kState] == "Z" && fields[kThreads] == "1" ? "ended" : fields[kStartTime];
}

struct ProcessSpace {
  std::string boot;
  std::uint64_t pid_namespace = 0;
};

/// Both are 0 if /proc does not show this process's own.
ProcessSpace process_space() {
  std::string boot;
  struct stat space {};
  boost::system::error_code error;
  if (!(std::ifstream("/proc/sys/kernel/random/boot_id") >> boot) || stat("/proc/self/ns/pid", &space) != 0 ||
      boost::filesystem::read_symlink("/proc/self", error) != std::to_string(getpid()))
    return {"0"};
  std::erase(boot, '-');
  return {boot.substr(0, 16), space.st_ino};
}

}  // namespace

std::string owned_name() {
  const ProcessSpace space = process_space();
  return fmt::format("{}-{}-{}-{}-{:08x}{:08x}", space.boot, space.pid_namespace, getpid(), start_time_of(getpid()),
                     random_bits(), random_bits());
}

Owner owner_of(std::string_view name) {
  static const RE2& form = *new RE2(R"(^([0-9a-f]{16})-(\d+)-([1-9]\d*)-(\d+)-)");
  ProcessSpace theirs;
  pid_t process = 0;
  std::string start;
  const ProcessSpace ours = process_space();
  if (ours.pid_namespace == 0 ||
      !RE2::PartialMatch(std::string(name), form, &theirs.boot, &theirs.pid_namespace, &process, &start))
    return Owner::unknown;
  if (theirs.boot != ours.boot) return Owner::of_another_boot;
  if (theirs.pid_namespace != ours.pid_namespace) return Owner::in_another_container;
  if (kill(process, 0) != 0 && errno == ESRCH) return Owner::gone;
  const std::string now = start_time_of(process);
  return now.empty() || now == start ? Owner::alive : Owner::gone;
}

}  // namespace mr::detail
