#include "combiner.hpp"

#include "task/cpu_clock.hpp"

namespace mr::actors {
namespace {

Message combine(Self& self, Workspace& workspace, const Address& shuffle, const Batch& batch) try {
  const std::uint64_t cpu_start = thread_cpu_milliseconds();
  BatchOutcome outcome;
  self.ask<Done>(shuffle, AddRun{batch.shuffle, batch.run, sort_batch(batch, workspace, outcome)});
  outcome.tally[Builtin::CPU_MILLISECONDS] += thread_cpu_milliseconds() - cpu_start;
  return outcome;
} catch (...) {
  return current_failure();
}

}  // namespace

void run_combiner(Self& self, Workspace& workspace, const Address& shuffle) {
  while (true) {
    const Envelope envelope = self.receive();
    if (std::holds_alternative<Stop>(envelope.message)) return;
    self.send(envelope.sender, combine(self, workspace, shuffle, std::get<Batch>(envelope.message)));
  }
}

}  // namespace mr::actors
