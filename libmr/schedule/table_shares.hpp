#pragma once

#include "plan/stages.hpp"

namespace mr::detail {

/// Joins whose tables are all measured when the first stage that probes any of them opens. They are decided together.
struct TableShare {
  std::vector<NodeId> joins;
  std::uint64_t bytes = 0;  ///< For all their tables.
};

/// Divides the memory for tables among the joins that may be broadcast. It goes by the plan alone, so it cannot matter
/// which stage opens first: joins whose tables may be in use at the same time get equal shares.
/// `stages` are those that the plan has if all of `candidates` are broadcast.
std::vector<TableShare> share_table_memory(const Plan& plan, const std::vector<Stage>& stages,
                                           const Broadcasts& candidates, std::uint64_t bytes);

}  // namespace mr::detail
