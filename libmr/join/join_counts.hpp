#pragma once

#include <mr/counters.hpp>

#include <array>

namespace mr::detail {

/// By side.
inline constexpr std::array kUnmatchedRows{Builtin::JOIN_UNMATCHED_LEFT_ROWS, Builtin::JOIN_UNMATCHED_RIGHT_ROWS};
inline constexpr std::array kMatchedRows{Builtin::JOIN_MATCHED_LEFT_ROWS, Builtin::JOIN_MATCHED_RIGHT_ROWS};

}  // namespace mr::detail
