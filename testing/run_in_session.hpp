#pragma once

#include <mr/testing.hpp>

namespace mr::testing {

/// Writes what is given to temporary files, and has `run` run the job in a session on them.
Outcome run_in_session(const Given& given, Options options, const std::function<Result(Session&)>& run);

std::uint64_t input_bytes(const Given& given);

}  // namespace mr::testing
