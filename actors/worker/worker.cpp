#include "worker/worker.hpp"

#include "worker/shuffle.hpp"

namespace mr::actors {

MemoryLimits limits_of(std::uint64_t memory, std::uint32_t threads, bool tiny_buffers) {
  MemoryLimits limits(memory, threads);
  if (tiny_buffers) limits.use_tiny_buffers();
  return limits;
}

Worker::Worker(WorkerSetup given, const Network* network)
    : setup(std::move(given)),
      is_distributed(network != nullptr),
      limits(limits_of(setup.memory, setup.threads, setup.tiny_buffers)),
      routes(network, pool) {}

void Worker::start(const Self& self) {
  shuffle = self.spawn([this](Self& actor) { run_shuffle(actor, store); });
  routes.add_own(setup.id, shuffle);
}

}  // namespace mr::actors
