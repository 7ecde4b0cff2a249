#include "coordinator.hpp"

#include <fmt/core.h>

namespace mr::actors {
namespace {

std::string file_of(const AttemptId& id) { return fmt::format("attempt-{}-{}-{}", id.stage, id.task, id.attempt); }

class Coordinator {
 public:
  Coordinator(Self& self, Scheduler& scheduler, const std::vector<Stage>& stages,
              const std::deque<StagedOutput>& outputs, const Worker& worker)
      : self_(self), scheduler_(scheduler), stages_(stages), outputs_(outputs), worker_(worker) {}

  std::variant<Counters, Failure> run() {
    while (!scheduler_.over()) {
      for (const ShuffleId shuffle : scheduler_.take_spent_shuffles())
        self_.send(worker_.shuffle.address(), DropShuffle{shuffle});
      while (std::optional<TaskSpec> spec = scheduler_.start()) launch(*std::move(spec));
      judge(std::get<AttemptReport>(self_.receive().message));
      if (scheduler_.failure()) self_.send(worker_.launcher.address(), Cancel{});
    }
    if (scheduler_.failure()) return *scheduler_.failure();
    try {
      Counters totals = scheduler_.totals();
      publish();
      return totals;
    } catch (...) {
      return current_failure();
    }
  }

 private:
  void launch(TaskSpec spec) const {
    for (FileTarget& file : spec.files) file.path = outputs_[file.output].workspace() + "/" + file_of(spec.id);
    self_.send(worker_.launcher.address(), std::move(spec));
  }

  void judge(AttemptReport report) {
    const AttemptId id = report.id;
    const Stage& stage = stages_.at(id.stage);
    try {
      const bool committed = scheduler_.finish(std::move(report));
      self_.send(worker_.shuffle.address(), Verdict{id, committed});
      const std::string part = fmt::format("part-{}-{:05}", stage.reads ? 'r' : 'm', id.task);
      for (const OutputId output : stage.outputs) {
        committed ? outputs_[output].commit(file_of(id), part) : outputs_[output].discard(file_of(id));
      }
    } catch (...) {
      scheduler_.fail(current_failure());
      self_.send(worker_.shuffle.address(), Verdict{id, false});
    }
  }

  void publish() const {
    for (const StagedOutput& output : outputs_) output.seal();
    const auto no_interrupt = InterruptGuard::postpone();
    for (const StagedOutput& output : outputs_) output.publish();
  }

  Self& self_;
  Scheduler& scheduler_;
  const std::vector<Stage>& stages_;
  const std::deque<StagedOutput>& outputs_;
  const Worker& worker_;
};

}  // namespace

std::variant<Counters, Failure> run_coordinator(Self& self, Scheduler& scheduler, const std::vector<Stage>& stages,
                                                const std::deque<StagedOutput>& outputs, const Worker& worker) {
  return Coordinator(self, scheduler, stages, outputs, worker).run();
}

}  // namespace mr::actors
