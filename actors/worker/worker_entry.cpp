#include "worker/worker_entry.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "link.hpp"
#include "network/listener.hpp"
#include "node/step_node.hpp"
#include "options/machine.hpp"
#include "process/console.hpp"
#include "storage/store.hpp"
#include "worker/last_words.hpp"
#include "worker/launcher.hpp"
#include "worker/shuffle.hpp"

namespace mr {
namespace actors {
namespace {

std::optional<std::vector<NamedJob>>& registry() {
  static std::optional<std::vector<NamedJob>> jobs;
  return jobs;
}

void check_shared_files(const JobSpec& spec) {
  const auto refuse = [](const std::string& what) {
    throw Error(what + (errno != EACCES
                            ? "\nInputs and outputs have to be on storage that all hosts share, at the same path."
                            : fmt::format("\nThe worker runs as user {}, who has to be able to read the inputs and to "
                                          "write beside the output.",
                                          geteuid())));
  };
  struct stat status {};
  for (const InputFile& input : spec.inputs) {
    if (is_in_s3(input.path)) {
      if (file_at(input.path).version != input.version) fail_input_changed(input);
      continue;
    }
    errno = 0;
    if (stat(input.path.c_str(), &status) != 0 || access(input.path.c_str(), R_OK) != 0)
      refuse(fmt::format("cannot read the input {}: {}.", input.path, std::generic_category().message(errno)));
    if (version_of(status) != input.version)
      refuse(fmt::format("{} is not the file that the driver sees: its size or time differs.", input.path));
  }
  for (const auto& [output, workspace] : spec.workspaces) {
    if (!is_in_s3(workspace) && access(workspace.c_str(), W_OK | X_OK) != 0)
      refuse(fmt::format("cannot write the output {}: {}: {}.", output, workspace,
                         std::generic_category().message(errno)));
  }
}

std::shared_ptr<const BuiltJob> rebuild(const JobSpec& spec) {
  struct Rebuilt {
    Rebuilt(const NamedJob& named, const JobSpec& job) : config(job.settings), built(named.build, job, config) {}

    Config config;
    BuiltJob built;
  };
  const auto job = std::ranges::find(*registry(), spec.name, &NamedJob::name);
  if (job == registry()->end())
    throw Error(fmt::format("the worker knows no job \"{}\".\nPass its function to mr::init.", spec.name));
  // The engine's own paths are absolute, so a host may lack the directory.
  [[maybe_unused]] const int ignored = chdir(spec.directory.c_str());
  if (spec.s3_account) s3::adopt_account(*spec.s3_account);
  check_shared_files(spec);
  const auto rebuilt = std::make_shared<const Rebuilt>(*job, spec);
  if (rebuilt->built.spec().fingerprint == spec.fingerprint) return {rebuilt, &rebuilt->built};
  throw Error(
      fmt::format("job \"{}\" built another plan in the worker than in the driver.\nIts plan may depend only on its "
                  "arguments, paths and settings.",
                  spec.name));
}

/// The first message tells the driver from a peer that wants runs.
void serve_connection(Self& self, std::unique_ptr<TlsStream> stream, Worker& worker) try {
  Channel channel(std::move(stream), worker.pool);
  Message first = from_frame(channel.receive());
  if (!std::holds_alternative<Attach>(first))
    serve_fetcher(self, channel, std::move(first), worker.shuffle, worker.pool);
  // Nobody else knows the port until the driver has attached.
  static std::atomic_flag has_driver;
  if (has_driver.test_and_set()) return;
  const Link driver(self, std::move(channel));
  run_launcher(self, worker, driver.out(), rebuild);
  _exit(kDriverIsGone);  // Its scratch files have no names, so nothing is left to clean up.
} catch (const std::exception&) {
  // The other end learns of it when the connection closes.
}

[[noreturn]] void run_worker_process() try {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C is the driver's business. Unlike SIG_IGN, a handler is not passed on to children.
  static_cast<void>(std::signal(SIGINT, [](int /*signal*/) {}));
  // It is killed when the session ends, and what user code has printed must be out by then.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  allow_many_open_files();
  name_place_of_crashes();
  const auto setup = std::get<WorkerSetup>(read_message(kSetupDescriptor));
  const Network network(setup.credentials, setup.peer_timeout);
  Listener listener(network, setup.host, setup.ports);
  Worker worker(setup, &network);
  // Never destroyed, since that would wait for its actors.
  static ActorSystem& system = *new ActorSystem;
  worker.start(system.self());
  write_message(kSetupDescriptor,
                WorkerJoined{{setup.id, {setup.host, listener.port()}}, setup.threads, setup.memory, setup.threads});
  close(kSetupDescriptor);
  while (true) {
    system.self().spawn([stream = std::make_shared<std::unique_ptr<TlsStream>>(listener.accept()),
                         &worker](Self& self) { serve_connection(self, std::move(*stream), worker); });
  }
} catch (const PortsInUse& error) {
  write_message(
      kSetupDescriptor,
      Failure{Failure::Kind::busy, fmt::format("it has no free port among its --worker-ports: {}", error.what())});
  _exit(1);
} catch (...) {
  report(current_failure().message + "\n");
  _exit(1);
}

}  // namespace

std::string registered_name(JobAddress function) {
  if (!registry()) return "";
  const auto job = std::ranges::find(*registry(), function, &NamedJob::address);
  return job == registry()->end() ? "" : job->name;
}

bool was_init_called() { return registry().has_value(); }

}  // namespace actors

void init(int argc, const char* const* argv, std::vector<NamedJob> jobs) {
  actors::registry() = std::move(jobs);
  if (argc == 2 && argv[1] == actors::kWorkerFlag) actors::run_worker_process();
  if (argc == 2 && argv[1] == actors::kStepNodeFlag) actors::run_step_node();
}

}  // namespace mr
