#pragma once

#include "worker/worker.hpp"

namespace mr::actors {

/// The mapper or reducer actor: one for each attempt. Its memory is free by the time that it returns.
AttemptReport run_mapper_or_reducer(Self& self, const Address& launcher, const TaskSpec& spec, Worker& worker,
                                    WorkerJob& job, Pulse& pulse);

}  // namespace mr::actors
