#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/record.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace mr::detail {

/// Gives the blocks of a sorted run one by one, then an empty buffer.
using BlockSource = std::function<Buffer()>;

/// Merges runs by key bytes, holding one block of each. Of equal keys, those of an earlier run come first.
std::unique_ptr<RecordStream> merge(std::vector<BlockSource> runs);

}  // namespace mr::detail
