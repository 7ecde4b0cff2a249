#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/key_order.hpp>
#include <mr/detail/record.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace mr::detail {

/// Gives the blocks of a sorted run one by one, then an empty buffer.
using BlockSource = std::function<Buffer()>;

/// Merges runs, holding one block of each. Of keys that tie, those of an earlier run come first. With `less` in
/// place of the order of bytes, no record is marked as repeating a key.
std::unique_ptr<RecordStream> merge(std::vector<BlockSource> runs, const KeyTest& less);

}  // namespace mr::detail
