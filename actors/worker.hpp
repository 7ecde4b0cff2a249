#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// The actors of a worker that last as long as the job.
struct Worker {
  Worker(const Self& owner, Workspace& workspace);

  Service shuffle;
  Service launcher;  ///< Starts a mapper or a reducer for each TaskSpec, and takes Cancel.
};

}  // namespace mr::actors
