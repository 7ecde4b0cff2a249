/// The job functions that mr::init was given, by which a worker process finds the driver's.
#pragma once

#include <mr/session.hpp>

namespace mr::actors {

void register_jobs(std::vector<NamedJob> jobs);

/// Throws Error if there is none of that name.
const NamedJob& registered_job(const std::string& name);

/// The name under which mr::init was given the function; empty if it was not.
std::string registered_name(detail::JobAddress function);

/// False if a worker process would run all of `main`.
bool was_init_called();

}  // namespace mr::actors
