#include "worker/combiner.hpp"

#include "task/cpu_clock.hpp"

namespace mr::actors {
namespace {

Message combine(Self& self, Workspace& workspace, const Worker& worker, const Batch& batch, bool corrupts) try {
  const std::uint64_t cpu_start = thread_cpu_milliseconds();
  BatchOutcome outcome;
  AddRun add{batch.key, worker.setup.id, batch.run,
             sort_batch(batch, workspace.plan.shuffles[batch.shuffle], RunHome::store, workspace, outcome)};
  for (Block& block : add.blocks) block.checksum.value ^= corrupts ? 1 : 0;
  outcome.summary.first_block = self.ask<RunAdded>(worker.shuffle, std::move(add)).first_block;
  outcome.tally[Builtin::CPU_MILLISECONDS] += thread_cpu_milliseconds() - cpu_start;
  return outcome;
} catch (...) {
  return current_failure();
}

}  // namespace

void run_combiner(Self& self, Workspace& workspace, const Worker& worker, bool corrupts) {
  while (true) {
    const Envelope envelope = self.receive();
    if (envelope.is<Stop>()) return;
    self.send(envelope.sender, combine(self, workspace, worker, std::get<Batch>(envelope.message()), corrupts));
  }
}

}  // namespace mr::actors
