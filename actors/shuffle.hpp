#pragma once

#include "runtime.hpp"
#include "shuffle/run_store.hpp"

namespace mr::actors {

/// The shuffle actor: one in each worker. It owns that worker's map output and serves it, until Stop.
void run_shuffle(Self& self, RunStore& store, Workspace& workspace);

}  // namespace mr::actors
