#pragma once

#include <string_view>

namespace mr::actors {

/// As the only argument, makes a job's executable a node for one driver, in a Slurm step. It gets a WorkerSetup on its
/// stdin, and answers on stderr with a line of kStepListensOn and its host's name and port.
inline constexpr std::string_view kStepNodeFlag = "--mr-step-node";
inline constexpr std::string_view kStepListensOn = "libmr listens on ";

/// Ends the process when the driver's connection or its stdin ends.
[[noreturn]] void run_step_node();

}  // namespace mr::actors
