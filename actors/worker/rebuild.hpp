#pragma once

#include "built_job.hpp"

namespace mr::actors {

/// Builds the driver's job again in a worker process. Throws Error if its plan comes out differently, or this host does
/// not see the same files.
std::shared_ptr<const BuiltJob> rebuild(const JobSpec& spec);

}  // namespace mr::actors
