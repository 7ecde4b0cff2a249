#pragma once

#include <mr/options.hpp>

#include "network/endpoint.hpp"

namespace mr::detail {

/// Of the comma lists of --nodes. Throws UsageError.
std::vector<Endpoint> endpoints_of(const std::vector<std::string>& lists);

/// The options with threads, memory and scratch set. Throws UsageError for one that would fail the job later.
Options checked(Options options);

}  // namespace mr::detail
