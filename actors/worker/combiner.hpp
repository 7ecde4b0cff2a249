#pragma once

#include "worker/worker.hpp"

namespace mr::actors {

/// The combiner actor: one for each attempt that feeds a shuffle. It makes a run of each batch and hands that to the
/// shuffle actor, until it gets Stop. For tests, one that `corrupts` spoils the checksums.
void run_combiner(Self& self, Workspace& workspace, const Worker& worker, bool corrupts);

}  // namespace mr::actors
