#pragma once

#include "worker/worker.hpp"

namespace mr::actors {

/// Throws if this process cannot run the job.
using FindJob = std::function<std::shared_ptr<const BuiltJob>(const JobSpec&)>;

/// Sees each message first, and returns true if it has dealt with it.
using Intercept = std::function<bool(const Envelope&)>;

/// The launcher actor: one for each worker. It starts an actor for each attempt and each copy, and passes their
/// reports to `driver`. In a worker process it also ends the process if an attempt is stuck. Returns on Stop or
/// Disconnected.
void run_launcher(Self& self, Worker& worker, const Address& driver, const FindJob& find_job,
                  const Intercept& intercept = {});

}  // namespace mr::actors
