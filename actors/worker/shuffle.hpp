#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// The shuffle actor: one for each worker. It owns the runs, and serves them until it gets Stop.
void run_shuffle(Self& self, RunStore& store);

/// Serves the fetcher of another process from the shuffle actor, starting with `request`. It sends one answer at a
/// time, so a slow reader holds up only itself and costs no memory. Throws once the connection has ended.
[[noreturn]] void serve_fetcher(Self& self, Channel& channel, Message request, const Address& shuffle,
                                MemoryPool& pool);

}  // namespace mr::actors
