#pragma once

#include "driver/hosted_worker.hpp"

namespace mr::actors {

/// The agent actor: one in the driver for each life of a worker. After `delay` it starts the worker, and then stands
/// between it and the coordinator, which therefore never waits for a host. Stop ends both.
void run_agent(Self& self, const Host& host, WorkerId worker, Time delay, const Address& coordinator);

}  // namespace mr::actors
