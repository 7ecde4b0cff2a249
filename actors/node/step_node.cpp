#include "node/step_node.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "network/listener.hpp"
#include "node/tenant.hpp"
#include "options/checked.hpp"
#include "options/machine.hpp"
#include "process/console.hpp"

namespace mr::actors {

void run_step_node() try {
  const auto setup = std::get<WorkerSetup>(read_message(STDIN_FILENO));
  std::thread([] {
    for (char ignored = 0; TEMP_FAILURE_RETRY(read(STDIN_FILENO, &ignored, 1)) > 0;) {
    }
    _exit(0);
  }).detach();
  NodeOptions options;
  options.listen.host = setup.host;
  options.resources.threads = setup.threads;
  if (setup.memory != 0) options.resources.memory = setup.memory;
  options.resources.scratch = setup.scratch;
  options.resources.cache_size = setup.cache_size;
  options.resources = checked(options.resources);
  allow_many_open_files();
  const Network network(setup.credentials, setup.peer_timeout);
  Listener listener(network, setup.host, {});
  report(fmt::format("{}{}\n", kStepListensOn, to_string({host_name(), listener.port()})));
  NodeCapacity capacity(*options.resources.threads, *options.resources.memory, /*usual_jobs=*/1);
  MemoryPool pool(kLargestNodeFrame);
  // Never destroyed, since that would wait for its actors.
  static ActorSystem& system = *new ActorSystem;
  run_tenant(system.self(), Channel(listener.accept(), pool), options, capacity);
  _exit(0);
} catch (...) {
  report(current_failure().message + "\n");
  _exit(1);
}

}  // namespace mr::actors
