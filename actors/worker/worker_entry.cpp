#include "worker/worker_entry.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "job_registry.hpp"
#include "link.hpp"
#include "network/listener.hpp"
#include "node/step_node.hpp"
#include "options/machine.hpp"
#include "process/console.hpp"
#include "storage/scratch_access.hpp"
#include "worker/last_words.hpp"
#include "worker/launcher.hpp"
#include "worker/rebuild.hpp"
#include "worker/shuffle.hpp"

namespace mr {
namespace actors {
namespace {

/// The first message tells the driver from a peer that wants runs.
void serve_connection(Self& self, std::unique_ptr<TlsStream> stream, Worker& worker) try {
  Channel channel(std::move(stream), worker.pool);
  Message first = from_frame(channel.receive());
  if (!std::holds_alternative<Attach>(first))
    serve_fetcher(self, channel, std::move(first), worker.shuffle, worker.pool);
  // Nobody else knows the port until the driver has attached.
  static std::atomic_flag has_driver;
  if (has_driver.test_and_set()) return;
  channel.outwait_suspension();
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
  fit_into_address_space();
  auto setup = std::get<WorkerSetup>(read_message(kSetupDescriptor));
  setup.memory = budget_beside_connections(setup.memory, setup.workers);
  set_scratch_directory(setup.scratch);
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

}  // namespace actors

void init(int argc, const char* const* argv, std::vector<NamedJob> jobs) {
  detail::reserve_standard_descriptors();
  actors::register_jobs(std::move(jobs));
  if (argc == 2 && argv[1] == actors::kWorkerFlag) actors::run_worker_process();
  if (argc == 2 && argv[1] == actors::kStepNodeFlag) actors::run_step_node();
}

}  // namespace mr
