#include "worker/copier.hpp"

#include "run_reader.hpp"

namespace mr::actors {

CopyEnded run_copier(Self& self, const CopyRuns& order, Worker& worker) try {
  std::map<RunId, OwnedRun> runs;
  {
    Scratch::Writer writer(worker.scratch);
    const Pulse never_cancelled;
    RunReader(self, worker.routes, never_cancelled)
        .read_all(order.source, worker.pool, [&](const RunId& run, Block block) {
          spill(block, writer, worker.pool);
          runs.try_emplace(run, std::vector<Block>{}, worker.scratch).first->second.blocks.push_back(std::move(block));
        });
  }
  const WorkerId origin = order.source.holdings.at(0).origin;
  for (auto& [id, run] : runs)
    self.ask<Done>(worker.shuffle, AddRun{order.source.key, origin, id, std::exchange(run.blocks, {})});
  return {order.ticket};
} catch (...) {
  return {order.ticket, current_failure()};
}

}  // namespace mr::actors
