#pragma once

#include <mr/options.hpp>

namespace mr::detail {

/// The options with threads, memory and scratch set. Throws UsageError for one that would fail the job later.
Options checked(Options options);

}  // namespace mr::detail
