// Workers in a Slurm allocation. Each node gets a step of its own, so that one can be started again without the others.
#include <boost/algorithm/string/trim.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/worker_on_node.hpp"
#include "node/step_node.hpp"
#include "process/spawn.hpp"
#include "stderr_relay.hpp"

namespace mr::actors {
namespace {

/// An srun, which is ended when this goes.
class SlurmStep {
 public:
  /// Returns once the step's node listens.
  SlurmStep(Self& agent, const AllocatedNode& node, const WorkerSetup& setup) {
    const File errors = launch(node, setup);
    try {
      endpoint = await_endpoint(agent, errors);
      if (!node.address.empty()) endpoint.host = node.address;
      stderr_.start(File(fcntl(errors.descriptor(), F_DUPFD_CLOEXEC, 0), "srun"));
    } catch (...) {
      end();
      throw;
    }
  }
  SlurmStep(const SlurmStep&) = delete;
  SlurmStep& operator=(const SlurmStep&) = delete;
  ~SlurmStep() { end(); }

  Endpoint endpoint;

 private:
  /// Returns its stderr. The credentials go through its stdin.
  File launch(const AllocatedNode& node, const WorkerSetup& setup) {
    auto [from_setup, to_setup] = pipe_ends("srun");
    auto [from_stderr, to_stderr] = pipe_ends("srun");
    write_message(to_setup.descriptor(), setup);
    Launch srun{
        .path = slurm_program("srun"),
        .arguments = {"srun", "--nodelist=" + node.name, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1",
                      fmt::format("--cpus-per-task={}", node.cpus), "--overlap", "--no-kill", "--kill-on-bad-exit=0",
                      "--wait=0", "--mpi=none", "--export=ALL", "--input=all", "--quiet",
                      boost::filesystem::read_symlink(kThisProgram).string(), std::string(kStepNodeFlag)},
        .descriptors = {from_setup.descriptor(), STDOUT_FILENO, to_stderr.descriptor()},
        .group = Launch::kNewGroup,
        // These describe the whole allocation, and srun would take them for its own options.
        .unset = {"SLURM_GPUS", "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_SOCKET", "SLURM_GPUS_PER_TASK",
                  "SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_TRES", "SLURM_CPUS_PER_GPU", "SLURM_GPU_BIND",
                  "SLURM_TRES_BIND", "SLURM_TRES_PER_TASK"}};
    if (node.het_group)
      srun.arguments.insert(srun.arguments.begin() + 1, fmt::format("--het-group={}", *node.het_group));
    if (node.gpus) srun.arguments.insert(srun.arguments.begin() + 1, fmt::format("--gpus={}", *node.gpus));
    pid_ = spawn(srun);
    stdin_.emplace(std::move(to_setup));
    return std::move(from_stderr);
  }

  static Endpoint await_endpoint(Self& agent, const File& errors) {
    constexpr int kRoundMs = 50;
    constexpr int kRoundsOfTwoMinutes = 2400;
    std::string said;
    for (int silent_rounds = 0; !said.ends_with('\n') || said.find(kStepListensOn) == std::string::npos;) {
      pollfd readable{errors.descriptor(), POLLIN, 0};
      char next = 0;
      if (poll(&readable, 1, kRoundMs) != 1) {
        // All that an agent can be told now is to stop.
        if (++silent_rounds == kRoundsOfTwoMinutes || agent.receive_within({}))
          throw TransientError("its step did not start. " + said);
      } else if (TEMP_FAILURE_RETRY(read(readable.fd, &next, 1)) == 1) {
        said += next;
      } else {
        throw Error(fmt::format("its step did not start: {}{}", boost::trim_copy(said),
                                said.find("execve") == std::string::npos
                                    ? ""
                                    : "\nThe program has to be on storage that all nodes share."));
      }
    }
    return parse_endpoint(boost::trim_copy(said.substr(said.find(kStepListensOn) + kStepListensOn.size())));
  }

  /// The step ends with its stdin. If it is frozen, SIGTERM has srun cancel it.
  void end() {
    stdin_.reset();
    for (const int signal : {0, SIGTERM, SIGKILL}) {
      kill(pid_, signal);
      if (reap_within(pid_, std::chrono::seconds(1))) return;
    }
  }

  pid_t pid_ = 0;
  std::optional<File> stdin_;
  StderrRelay stderr_;
};

class WorkerInStep final : private SlurmStep, public WorkerOnNode {
 public:
  WorkerInStep(Self& agent, const HostContext& context, const AllocatedNode& node, const WorkerSetup& setup)
      : SlurmStep(agent, node, setup), WorkerOnNode(agent, context, context.workers, endpoint, setup, nullptr) {}
};

}  // namespace

Host slurm_node(const HostContext& context, AllocatedNode node) {
  return [&context, node = std::move(node), next_step = std::chrono::steady_clock::time_point()](Self& agent,
                                                                                                 WorkerId id) mutable {
    // A node that is down is no reason to keep Slurm's controller busy.
    constexpr std::chrono::seconds kBetweenSteps(2);
    const auto wait = std::chrono::duration_cast<Time>(next_step - std::chrono::steady_clock::now());
    if (wait > Time{} && agent.receive_within(wait)) throw TransientError("it was stopped.");
    next_step = std::chrono::steady_clock::now() + kBetweenSteps;
    WorkerSetup setup = context.setup;
    setup.id = id;
    if (setup.threads == 0) setup.threads = std::min(node.cpus, Options::kMaxThreads);
    if (setup.memory == 0 && node.memory != 0) setup.memory = std::max(node.memory / 2, Options::kMinMemory);
    setup.host = node.address.find(':') == std::string::npos ? "0.0.0.0" : "::";
    return std::unique_ptr<HostedWorker>(std::make_unique<WorkerInStep>(agent, context, node, setup));
  };
}

}  // namespace mr::actors
