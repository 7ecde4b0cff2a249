#pragma once

#include <mr/detail/plan.hpp>

#include <memory>

#include "task/task_spec.hpp"

namespace mr::detail {

/// The part of the merge of `range.slices` that one task reads. If the shuffle keeps groups whole, that is the
/// groups whose first record is in the range. Where the shuffle needs one, the records' digest goes to `digest`.
std::unique_ptr<RecordStream> rank_stretch(std::unique_ptr<RecordStream> merged, const RankRange& range,
                                           const Shuffle& shuffle, std::uint64_t& digest);

}  // namespace mr::detail
