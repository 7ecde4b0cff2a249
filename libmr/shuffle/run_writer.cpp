#include "shuffle/run_writer.hpp"

#include <algorithm>

#include "shuffle/spill.hpp"

namespace mr::detail {

void RunWriter::start_partition(std::uint32_t partition) {
  close_block();
  partition_ = partition;
}

std::vector<Block> RunWriter::finish() {
  close_block();
  return std::move(blocks_);
}

void RunWriter::make_room(std::size_t size) {
  workspace_.limits.check_encoded_record(size);
  close_block();
  if (!room_is_stored_ || room_.size() <= size) {
    // A run of unknown size doubles its room, so that a small one stays small.
    const std::size_t written = summary_.bytes;
    const std::size_t expected = layout_.expected_bytes > written ? layout_.expected_bytes - written + 1 : written;
    const std::size_t largest = std::min(MemoryPool::kHugePageBuffer, workspace_.limits.store_bytes / 8);
    const std::size_t wanted = std::max(size + 1, std::min(std::max<std::size_t>(expected, 1 << 10), largest));
    room_ = {};
    std::optional<Buffer> stored = layout_.in_store ? workspace_.pool.allocate_stored(wanted) : std::nullopt;
    room_is_stored_ = stored.has_value();
    room_ = stored ? *std::move(stored) : workspace_.pool.allocate(std::max(size + 1, layout_.block_bytes));
  }
  cursor_ = room_.data();
  limit_ = cursor_ + std::min(room_.size(), std::max(size + 1, layout_.block_bytes));
}

void RunWriter::close_block() {
  const auto records = static_cast<std::uint32_t>(records_ - std::exchange(records_in_blocks_, records_));
  const char* const end = std::exchange(cursor_, limit_ = nullptr);
  if (records == 0) return;
  const auto size = static_cast<std::uint32_t>(end - room_.data());
  Block& block = blocks_.emplace_back(
      Block{.partition = partition_, .records = records, .size = size, .bytes = room_.slice(0, size)});
  room_ = room_.slice(size, room_.size() - size);
  summary_.bytes += size;
  if (layout_.with_fences) {
    summary_.fences.push_back(
        {std::string(read_record(block.bytes.data()).key().substr(0, Fence::kKeyLimit)), records, size});
  }
  if (room_is_stored_) return;
  if (!scratch_) scratch_.emplace(workspace_.scratch);
  spill(block, *scratch_, workspace_.pool);
  tally_[Builtin::SPILLED_RECORDS] += records;
  tally_[Builtin::FILE_BYTES_WRITTEN] += block.stored_size();
}

}  // namespace mr::detail
