#include "shuffle/run_writer.hpp"

#include <algorithm>

#include "shuffle/spill.hpp"

namespace mr::detail {

void RunWriter::start_partition(std::uint32_t partition) {
  close_block();
  partition_ = partition;
  summary_.checksum += std::uint64_t{partition} + 1;
}

std::vector<Block> RunWriter::finish() {
  close_block();
  return take_blocks();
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
    std::optional<Buffer> stored =
        layout_.home == RunHome::store ? workspace_.pool.allocate_stored(wanted) : std::nullopt;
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
  summary_.records += records;
  summary_.largest_block = std::max(summary_.largest_block, size);
  if (workspace_.is_distributed) {
    block.checksum = checksum_of(block.bytes.view(), summary_.checksum);
    summary_.checksum = block.checksum.value;
  }
  if (layout_.ranked != nullptr) add_to_fences(block);
  if (room_is_stored_) return;
  if (!scratch_) scratch_.emplace(workspace_.scratch);
  spill(block, *scratch_, workspace_.pool);
  tally_[Builtin::SPILLED_RECORDS] += records;
  tally_[Builtin::FILE_BYTES_WRITTEN] += block.stored_size();
}

void RunWriter::add_to_fences(const Block& block) {
  // Long keys get fewer fences, so that these stay a small part of the data.
  const auto longest_key = [this] { return std::max<std::size_t>(128, bytes_since_fence_ / 256); };
  std::string_view key = read_record(block.bytes.data()).key();
  if (layout_.ranked->order.is_plain()) {
    // In the order of bytes, as much of the key will do as sets it apart from the one before.
    const auto shared = static_cast<std::size_t>(
        std::mismatch(key.begin(), key.end(), last_key_.begin(), last_key_.end()).first - key.begin());
    key = key.substr(0, summary_.fences.empty() ? longest_key() : shared + 1);
  }
  if (key.size() <= longest_key()) {
    summary_.fences.push_back({std::string(key)});
    bytes_since_fence_ = 0;
  }
  Fence& fence = summary_.fences.empty() ? summary_.fences.emplace_back() : summary_.fences.back();
  fence.records += block.records;
  ++fence.blocks;
  fence.largest_block = std::max(fence.largest_block, block.size);
  bytes_since_fence_ += block.size;
  last_key_ = read_record(last_record_).key().substr(0, longest_key());
  for (const char* at = block.bytes.data(); layout_.ranked->needs_digest() && at != block.bytes.end();
       at = read_record(at).end()) {
    summary_.digest += digest_of(read_record(at));
  }
}

}  // namespace mr::detail
