/// How a process that was started as a worker finds the driver's job again.
#pragma once

#include <mr/session.hpp>

namespace mr::actors {

/// As the only argument, makes mr::init serve a driver over standard input and output.
inline constexpr std::string_view kWorkerFlag = "--mr-worker";

/// The name under which mr::init was given the function; empty if it was not.
std::string registered_name(detail::JobAddress function);

}  // namespace mr::actors
