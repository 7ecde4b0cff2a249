#pragma once

#include "worker/worker.hpp"

namespace mr::actors {

/// The copier actor: it fetches another worker's part of a cached dataset into this one's scratch space.
CopyEnded run_copier(Self& self, const CopyRuns& order, Worker& worker);

}  // namespace mr::actors
