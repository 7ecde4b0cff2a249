#include "worker.hpp"

#include "shuffle.hpp"
#include "task_actor.hpp"

namespace mr::actors {
namespace {

void run_launcher(Self& self, Workspace& workspace, const Address& shuffle) {
  for (Envelope envelope; !std::holds_alternative<Stop>((envelope = self.receive()).message);) {
    if (std::holds_alternative<Cancel>(envelope.message)) {
      workspace.cancelled = true;
      continue;
    }
    const auto& spec = std::get<TaskSpec>(envelope.message);
    try {
      static_cast<void>(self.spawn([spec, &workspace, shuffle, coordinator = envelope.sender](Self& task) {
        run_mapper_or_reducer(task, spec, workspace, shuffle, coordinator);
      }));
    } catch (...) {
      self.send(envelope.sender, AttemptReport{spec.id, current_failure()});
    }
  }
}

}  // namespace

Worker::Worker(const Self& owner, RunStore& store, Workspace& workspace)
    : shuffle(owner, [&store, &workspace](Self& self) { run_shuffle(self, store, workspace); }),
      launcher(owner, [&workspace, runs = shuffle.address()](Self& self) { run_launcher(self, workspace, runs); }) {}

}  // namespace mr::actors
