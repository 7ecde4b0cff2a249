#pragma once

#include "plan/stages.hpp"

namespace mr::detail {

/// The stages and shuffles as text, with the joins that are `candidates` for a broadcast.
std::string explain(const Plan& plan, const Broadcasts& candidates);

}  // namespace mr::detail
