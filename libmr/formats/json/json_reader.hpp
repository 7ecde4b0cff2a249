#pragma once

#include <mr/detail/json.hpp>

#include "memory/task_memory.hpp"

namespace mr::detail {

/// Parses those lines, which outlive it. At their end it adds to `findings`.
std::unique_ptr<JsonSource> make_json_source(BatchSource<std::string_view>& lines,
                                             const std::vector<std::string>& fields, Findings& findings,
                                             TaskMemory& memory);

}  // namespace mr::detail
