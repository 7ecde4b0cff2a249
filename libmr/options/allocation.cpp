#include "options/allocation.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iterator>
#include <sstream>

#include "process/environment.hpp"
#include "process/spawn.hpp"

namespace mr::detail {
namespace {

enum class IfRefused { fail, go_on };

std::istringstream ask_slurm(const std::vector<std::string>& command, IfRefused if_refused = IfRefused::fail) {
  auto [from, to] = pipe_ends(command.front());
  const pid_t pid =
      spawn({slurm_program(command.front()),
             command,
             {Launch::kNowhere, to.descriptor(), if_refused == IfRefused::fail ? STDERR_FILENO : Launch::kNowhere}});
  { const File closed = std::move(to); }
  std::string answer;
  std::array<char, 4096> buffer{};
  Pulse never_cancelled;
  while (const std::size_t count = from.read_stream(buffer, never_cancelled)) answer.append(buffer.data(), count);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  if (status != 0 && if_refused == IfRefused::fail)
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

std::vector<std::string> host_names_in(const std::string& list) {
  std::istringstream names = ask_slurm({"scontrol", "show", "hostnames", list});
  return {std::istream_iterator<std::string>(names), {}};
}

/// By node. The job's details have lines such as "Nodes=n[1-2] CPU_IDs=0 Mem=100 GRES=gpu:a100:1(IDX:0)".
std::map<std::string, std::uint32_t> gpus_of_nodes(const std::string& job) {
  std::map<std::string, std::uint32_t> gpus;
  const std::string details = ask_slurm({"scontrol", "--details", "show", "job", job}, IfRefused::go_on).str();
  const RE2 line(R"(\n +Nodes=(\S+) .* GRES=(\S*))");
  const RE2 item(R"(\bgpu(?::[^:(,]+)?:(\d+)(?:[(,]|$))");
  std::string list;
  std::string resources;
  for (re2::StringPiece rest(details); RE2::FindAndConsume(&rest, line, &list, &resources);) {
    std::uint32_t sum = 0;
    std::uint32_t count = 0;
    for (re2::StringPiece items(resources); RE2::FindAndConsume(&items, item, &count);) sum += count;
    for (const std::string& name : host_names_in(list)) gpus[name] = sum;
  }
  return gpus;
}

void add_nodes(std::optional<std::uint32_t> het_group, std::vector<AllocatedNode>& nodes) {
  const auto setting = [&](const std::string& name) {
    return variable((het_group ? fmt::format("{}_HET_GROUP_{}", name, *het_group) : name).c_str()).value_or("");
  };
  const auto mebibytes_in = [&](const char* name) -> std::uint64_t {
    return std::strtoull(setting(name).c_str(), nullptr, 10) << 20;
  };
  const std::string list = setting("SLURM_JOB_NODELIST");
  if (list.empty()) throw UsageError("--slurm works only inside an allocation.\nRun the job under salloc or sbatch.");
  static_cast<void>(slurm_program("srun"));
  Settings addresses;
  // With PrivateData=nodes, only administrators may know.
  std::istringstream known =
      ask_slurm({"sinfo", "--all", "--Node", "--noheader", "--format=%N %o", "--nodes=" + list}, IfRefused::go_on);
  for (std::string name, address; known >> name >> address;) addresses[name] = address;

  const std::vector<std::uint32_t> cpus = cpus_of_nodes(setting("SLURM_JOB_CPUS_PER_NODE"));
  const std::vector<std::string> names = host_names_in(list);
  if (cpus.size() < names.size()) throw UsageError("SLURM_JOB_CPUS_PER_NODE does not cover the allocation's nodes.");
  // A step that names no GPUs would ask one node for those of the whole job, or get those of one task.
  const bool names_gpus = !setting("SLURM_GPUS").empty() || !setting("SLURM_GPUS_PER_TASK").empty();
  std::map<std::string, std::uint32_t> gpus;
  if (names_gpus) gpus = gpus_of_nodes(setting("SLURM_JOB_ID"));
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string& name = names[index];
    nodes.push_back({name, addresses[name], cpus[index],
                     std::max(mebibytes_in("SLURM_MEM_PER_NODE"), cpus[index] * mebibytes_in("SLURM_MEM_PER_CPU")),
                     het_group, names_gpus ? std::optional(gpus[name]) : std::nullopt});
  }
}

}  // namespace

std::string slurm_program(const std::string& name) {
  if (auto path = find_on_path(name, variable("PATH").value_or(""))) return *std::move(path);
  throw UsageError(fmt::format("--slurm needs {}, which is not on the PATH.", name));
}

std::vector<AllocatedNode> allocated_nodes() {
  std::vector<AllocatedNode> nodes;
  const std::uint64_t groups = std::strtoull(variable("SLURM_HET_SIZE").value_or("").c_str(), nullptr, 10);
  if (groups == 0) add_nodes(std::nullopt, nodes);
  for (std::uint32_t group = 0; group < groups; ++group) add_nodes(group, nodes);
  return nodes;
}

}  // namespace mr::detail
