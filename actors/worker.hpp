#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// The actors of a worker that last as long as the job. Each ends on Stop.
struct Worker {
  Address launcher;  ///< Starts a mapper or a reducer for each TaskSpec, and takes Cancel.
  Address shuffle;
};

Worker spawn_worker(Self& parent, Workspace& workspace);

}  // namespace mr::actors
