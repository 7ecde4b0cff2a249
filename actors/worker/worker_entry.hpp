/// The life of a worker process: the job's own executable, in which mr::init never returns.
#pragma once

#include <string_view>

namespace mr::actors {

/// As the only argument, makes the program a worker. It gets its WorkerSetup on the descriptor.
inline constexpr std::string_view kWorkerFlag = "--mr-worker";
inline constexpr int kSetupDescriptor = 3;

/// The exit status of a worker whose driver is gone.
inline constexpr int kDriverIsGone = 75;

}  // namespace mr::actors
