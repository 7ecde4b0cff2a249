#pragma once

#include <string_view>

namespace mr {

/// All strategies give the same rows.
enum class JoinStrategy {
  automatic,  ///< Broadcast the smaller side if it turns out to fit in memory.
  shuffle,    ///< Sort both sides by key, and merge them in reducers.
  broadcast,  ///< Stream one side past a table of the other, where that can be done within the budget.
};

/// Reads "auto", "shuffle" or "broadcast". Throws UsageError for anything else.
JoinStrategy join_strategy(std::string_view name);

}  // namespace mr
