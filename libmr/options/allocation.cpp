#include "options/allocation.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "process/environment.hpp"
#include "process/spawn.hpp"

namespace mr::detail {
namespace {

std::istringstream ask_slurm(const std::vector<std::string>& command) {
  auto [from, to] = pipe_ends(command.front());
  const pid_t pid =
      spawn({slurm_program(command.front()), command, {Launch::kNowhere, to.descriptor(), STDERR_FILENO}});
  { const File closed = std::move(to); }
  std::string answer;
  std::array<char, 4096> buffer{};
  Pulse never_cancelled;
  while (const std::size_t count = from.read_stream(buffer, never_cancelled)) answer.append(buffer.data(), count);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  if (status != 0)
    throw Error(
        fmt::format("cannot learn of the allocation's nodes: {} {}.", command.front(), describe_ending(status)));
  return std::istringstream(answer);
}

/// "2(x3),4" stands for 2, 2, 2 and 4.
std::vector<std::uint32_t> cpus_of_nodes(const std::string& list) {
  std::vector<std::uint32_t> cpus;
  const RE2 item(R"((\d+)(?:\(x(\d{1,6})\))?,?)");
  std::uint32_t count = 0;
  std::string times;
  for (re2::StringPiece rest(list); RE2::Consume(&rest, item, &count, &times);)
    cpus.insert(cpus.end(), times.empty() ? 1 : std::stoul(times), count);
  return cpus;
}

std::uint64_t mebibytes_in(const char* name) {
  return std::strtoull(variable(name).value_or("").c_str(), nullptr, 10) << 20;
}

}  // namespace

std::string slurm_program(const std::string& name) {
  if (auto path = find_on_path(name, variable("PATH").value_or(""))) return *std::move(path);
  throw UsageError(fmt::format("--slurm needs {}, which is not on the PATH.", name));
}

std::vector<AllocatedNode> allocated_nodes() {
  const std::optional<std::string> list = variable("SLURM_JOB_NODELIST");
  if (!list) throw UsageError("--slurm works only inside an allocation.\nRun the job under salloc or sbatch.");
  static_cast<void>(slurm_program("srun"));
  Settings addresses;
  std::istringstream known =
      ask_slurm({"sinfo", "--all", "--Node", "--noheader", "--format=%N %o", "--nodes=" + *list});
  for (std::string name, address; known >> name >> address;) addresses[name] = address;

  const std::vector<std::uint32_t> cpus = cpus_of_nodes(variable("SLURM_JOB_CPUS_PER_NODE").value_or(""));
  std::vector<AllocatedNode> nodes;
  std::istringstream names = ask_slurm({"scontrol", "show", "hostnames", *list});
  for (std::string name; names >> name;) {
    if (nodes.size() == cpus.size()) throw UsageError("SLURM_JOB_CPUS_PER_NODE does not cover the allocation's nodes.");
    const std::uint32_t count = cpus[nodes.size()];
    nodes.push_back({name, addresses.emplace(name, name).first->second, count,
                     std::max(mebibytes_in("SLURM_MEM_PER_NODE"), count * mebibytes_in("SLURM_MEM_PER_CPU"))});
  }
  return nodes;
}

}  // namespace mr::detail
