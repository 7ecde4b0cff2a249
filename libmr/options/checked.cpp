#include "options/checked.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <unistd.h>

#include <set>

#include "options/machine.hpp"
#include "process/environment.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

bool is_writable_directory(const fs::path& path) { return access((path / ".").c_str(), W_OK | X_OK) == 0; }

bool can_write_file(const fs::path& path) {
  boost::system::error_code absent;
  if (!fs::exists(path, absent)) return !path.empty() && is_writable_directory(path.parent_path());
  return !fs::is_directory(path) && access(path.c_str(), W_OK) == 0;
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw UsageError(complaint);
}

void check_cluster(const Options& options) {
  require(options.workers != 0U && options.workers <= Options::kMaxWorkers,
          fmt::format("--workers goes from 1 to {}.", Options::kMaxWorkers));
  require((options.workers ? 1 : 0) + (options.slurm ? 1 : 0) + (options.nodes.empty() ? 0 : 1) <= 1,
          "give only one of --workers, --nodes and --slurm.");
  require(!options.slurm || options.libs.empty(),
          "with --slurm, each node loads the program and its libraries from shared storage, so there is no --libs.");
  require(options.nodes.empty() || options.credentials,
          "--nodes needs --credentials DIR, which `mr cluster init DIR` makes.");
  require(options.peer_timeout >= std::chrono::seconds(1), "--peer-timeout is at least 1 second.");
  require(options.task_timeout.count() > 0, "--task-timeout is more than 0 seconds.");
  require(options.shape.faults.empty() || options.is_distributed(),
          "faults can be injected only into worker processes.");
}

}  // namespace

std::vector<Endpoint> endpoints_of(const std::vector<std::string>& lists) {
  std::vector<Endpoint> nodes;
  std::set<std::string> seen;
  for (const std::string& list : lists) {
    std::vector<std::string> items;
    for (const std::string& item : boost::split(items, list, boost::is_any_of(","))) {
      const Endpoint& node = nodes.emplace_back(parse_endpoint(boost::trim_copy(item)));
      require(seen.insert(to_string(node)).second, fmt::format("--nodes names {} twice.", to_string(node)));
    }
  }
  const auto is_loopback = [](const Endpoint& node) {
    return node.host == "localhost" || node.host == "::1" || node.host.starts_with("127.");
  };
  require(std::ranges::all_of(nodes, is_loopback) || std::ranges::none_of(nodes, is_loopback),
          "nodes reach each other by the names in --nodes, so one cannot be localhost.\nGive this host's own name.");
  require(nodes.size() <= Options::kMaxWorkers, fmt::format("--nodes takes up to {} nodes.", Options::kMaxWorkers));
  return nodes;
}

Options checked(Options options) {
  check_cluster(options);
  // Nodes have their own defaults.
  const std::uint32_t workers = options.workers.value_or(1);
  if (!options.threads && !options.is_on_nodes())
    options.threads = std::clamp(available_threads() / workers, 1U, Options::kMaxThreads);
  if (!options.memory && !options.is_on_nodes())
    options.memory = std::max(available_memory() / 2 / workers, Options::kMinMemory);
  require(options.threads != 0U && options.threads <= Options::kMaxThreads,
          fmt::format("--threads goes from 1 to {}.", Options::kMaxThreads));
  require(!options.memory || options.memory >= Options::kMinMemory, "--memory is at least 1M.");
  require(options.reducers.value_or(1) >= 1 && options.reducers <= Options::kMaxReducers,
          fmt::format("--reducers goes from 1 to {}.", Options::kMaxReducers));
  require(options.split_size != 0U, "--split-size is at least 1.");
  if (options.counters_file)
    require(can_write_file(*options.counters_file),
            fmt::format("--counters {} cannot be written.", *options.counters_file));
  if (options.scratch) {
    require(is_writable_directory(*options.scratch),
            fmt::format("--scratch {} is not a writable directory.", *options.scratch));
  } else {
    options.scratch = variable("TMPDIR").value_or("/tmp");
  }
  return options;
}

}  // namespace mr::detail
