/// The life of a worker process: the job's own executable, in which mr::init never returns.
#pragma once

#include <mr/session.hpp>

namespace mr::actors {

/// As the only argument, makes the program a worker. It gets its WorkerSetup on the descriptor.
inline constexpr std::string_view kWorkerFlag = "--mr-worker";
inline constexpr int kSetupDescriptor = 3;

/// The exit status of a worker whose driver is gone.
inline constexpr int kDriverIsGone = 75;

/// The name under which mr::init was given the function; empty if it was not.
std::string registered_name(detail::JobAddress function);

/// False if a worker process would run all of `main`.
bool was_init_called();

}  // namespace mr::actors
