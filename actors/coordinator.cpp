#include "coordinator.hpp"

namespace mr::actors {
namespace {

class Coordinator {
 public:
  Coordinator(Self& self, Scheduler& scheduler, JobOutputs& outputs, SideLeases& side_data, const Worker& worker)
      : self_(self), scheduler_(scheduler), outputs_(outputs), side_data_(side_data), worker_(worker) {}

  void run() {
    while (!scheduler_.over()) {
      for (const ShuffleId shuffle : scheduler_.take_spent_shuffles())
        self_.send(worker_.shuffle.address(), DropShuffle{shuffle});
      if (std::optional<TaskSpec> spec = scheduler_.start()) {
        launch(*std::move(spec));
      } else {
        judge(std::get<AttemptReport>(self_.receive().message));
      }
      if (scheduler_.failure()) self_.send(worker_.launcher.address(), Cancel{});
    }
  }

 private:
  void launch(TaskSpec spec) {
    try {
      side_data_.start(spec.id);
    } catch (...) {
      scheduler_.fail(current_failure());
      return judge({spec.id, scheduler_.failure()});
    }
    for (FileTarget& file : spec.files) file.path = outputs_.path_for(file.output, spec.id);
    self_.send(worker_.launcher.address(), std::move(spec));
  }

  void judge(AttemptReport report) {
    const AttemptId id = report.id;
    const bool committed = scheduler_.finish(std::move(report));
    self_.send(worker_.shuffle.address(), Verdict{id, committed});
    const Stage& stage = scheduler_.stage(id.stage);
    for (const OutputId output : stage.outputs) {
      committed ? outputs_.commit(output, id, stage.reads.empty() ? 'm' : 'r') : outputs_.discard(output, id);
    }
    side_data_.end(id);
  }

  Self& self_;
  Scheduler& scheduler_;
  JobOutputs& outputs_;
  SideLeases& side_data_;
  const Worker& worker_;
};

}  // namespace

void run_coordinator(Self& self, Scheduler& scheduler, JobOutputs& outputs, SideLeases& side_data,
                     const Worker& worker) {
  Coordinator(self, scheduler, outputs, side_data, worker).run();
}

}  // namespace mr::actors
