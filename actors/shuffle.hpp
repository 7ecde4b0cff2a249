#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// The shuffle actor: one in each worker. It owns that worker's map output and serves it, until Stop.
void run_shuffle(Self& self, Workspace& workspace);

}  // namespace mr::actors
