#include "options/machine.hpp"

#include <boost/filesystem/path.hpp>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <limits>
#include <thread>
#include <vector>

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

/// The directories of this process's cgroups for a controller, and of their ancestors, whose limits hold too.
std::vector<fs::path> cgroups(const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    // Version 2 names no controllers; version 1 has a tree for each list of them.
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    fs::path directory = fs::path("/sys/fs/cgroup") / controllers;
    for (const fs::path& name : fs::path(path)) directories.push_back(directory /= name);
  }
  return directories;
}

/// The numbers in a file, up to the first word such as "max".
std::vector<std::int64_t> numbers_in(const fs::path& file) {
  std::vector<std::int64_t> numbers;
  std::ifstream in(file.string());
  for (std::int64_t number = 0; in >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

}  // namespace

std::uint32_t available_threads() {
  cpu_set_t allowed;
  std::int64_t threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : std::int64_t{std::thread::hardware_concurrency()};
  for (const fs::path& group : cgroups("cpu")) {
    std::vector<std::int64_t> quota_and_period;
    for (const char* file : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      for (const std::int64_t number : numbers_in(group / file)) quota_and_period.push_back(number);
    }
    if (quota_and_period.size() == 2) threads = std::min(threads, (quota_and_period[0] - 1) / quota_and_period[1] + 1);
  }
  return static_cast<std::uint32_t>(std::max<std::int64_t>(threads, 1));
}

std::uint64_t available_memory() {
  std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& group : cgroups("memory")) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      for (const std::int64_t limit : numbers_in(group / file)) bytes = std::min(bytes, limit);
    }
  }
  // Libraries and the threads' stacks need their part of it.
  constexpr std::uint64_t kBesideData = 320 << 20;
  const std::uint64_t space = address_space_limit().value_or(std::numeric_limits<std::uint64_t>::max());
  return std::min(static_cast<std::uint64_t>(bytes), std::max(space - std::min(space, kBesideData), space / 8));
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

std::optional<std::uint64_t> address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? std::optional(limit.rlim_cur)
                                                                              : std::nullopt;
}

void fit_into_address_space() {
  // Each of malloc's arenas reserves 64 MiB, and twice that while it is made.
  constexpr std::uint64_t kSpaceForAnArena = 1 << 30;
  constexpr std::uint64_t kMostArenas = 256;
  const std::optional<std::uint64_t> limit = address_space_limit();
  if (!limit) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it takes the heap's lock
  mallopt(M_ARENA_MAX, static_cast<int>(std::min(*limit / kSpaceForAnArena + 1, kMostArenas)));
}

std::uint64_t allow_many_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace mr::detail
