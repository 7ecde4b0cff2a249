#pragma once

#include "runtime.hpp"
#include "shuffle/run_store.hpp"

namespace mr::actors {

/// The actors of a worker that last as long as the job.
struct Worker {
  Worker(const Self& owner, RunStore& store, Workspace& workspace);

  Service shuffle;
  Service launcher;  ///< Starts a mapper or a reducer for each TaskSpec, and takes Cancel.
};

}  // namespace mr::actors
