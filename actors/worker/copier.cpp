#include "worker/copier.hpp"

#include "run_reader.hpp"

namespace mr::actors {

CopyEnded run_copier(Self& self, const CopyRuns& order, Worker& worker) try {
  AddRun open{order.source.key, order.source.holdings.at(0).origin, {}, {}};
  const auto store = [&] {
    if (!open.blocks.empty()) self.ask<RunAdded>(worker.shuffle, open);
    open.blocks.clear();
  };
  Scratch::Writer writer(worker.scratch);
  const Pulse never_cancelled;
  RunReader(self, worker.routes, never_cancelled)
      .read_all(order.source, worker.pool, [&](const RunId& run, Block block) {
        if (run != open.run) store();
        open.run = run;
        spill(block, writer, worker.pool);
        open.blocks.push_back(std::move(block));
      });
  store();
  return {order.ticket};
} catch (...) {
  return {order.ticket, current_failure()};
}

}  // namespace mr::actors
