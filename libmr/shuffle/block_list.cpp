#include "shuffle/block_list.hpp"

namespace mr::detail {

BlockList::Entry BlockList::entry_of(const Block& block, std::uint64_t offset_in_memory) {
  return {block.partition, block.records,
          block.size,      block.spill ? Entry::Place::scratch : Entry::Place::memory,
          block.checksum,  block.spill.value_or(ScratchRange{.offset = offset_in_memory})};
}

void BlockList::append(std::span<const Block> blocks) {
  Stretch* stretch = nullptr;
  for (const Block& block : blocks) {
    if (block.spill) {
      stretch = nullptr;
      entries_.push_back(entry_of(block));
      continue;
    }
    // Every buffer ends with padding, so a block that begins where another ends is in the same one.
    if (stretch == nullptr || stretch->bytes.end() != block.bytes.data())
      stretch = &(in_memory_[size()] = {block.bytes.slice(0, 0), size()});
    entries_.push_back(entry_of(block, stretch->bytes.size()));
    *stretch = {stretch->bytes.slice(0, stretch->bytes.size() + block.size), size()};
  }
}

Block BlockList::operator[](std::uint64_t index) const {
  const Entry entry = entries_[index];
  if (entry.place == Entry::Place::nowhere) throw std::out_of_range("a block was discarded.");
  Block block{entry.partition, entry.records, entry.size, entry.checksum};
  if (entry.place == Entry::Place::scratch) {
    block.spill = entry.range;
  } else {
    block.bytes = std::prev(in_memory_.upper_bound(index))->second.bytes.slice(entry.range.offset, entry.size);
  }
  return block;
}

std::uint64_t BlockList::find(std::uint32_t partition, std::uint64_t first, std::uint64_t end,
                              std::uint64_t hint) const {
  const auto is_earlier = [&](const Entry& entry) { return entry.partition < partition; };
  std::uint64_t low = hint;
  std::uint64_t high = hint;
  for (std::uint64_t step = 1; low != first && !is_earlier(entries_[low - 1]); step *= 2)
    low -= std::min(step, low - first);
  for (std::uint64_t step = 1; high != end && is_earlier(entries_[high]); step *= 2) high += std::min(step, end - high);
  return entries_.partition_point(low, high, is_earlier);
}

void BlockList::evict(MemoryPool& pool) {
  if (in_memory_.empty()) return;
  Scratch::Writer writer(scratch_);
  for (auto stretch = in_memory_.begin(); stretch != in_memory_.end(); stretch = in_memory_.erase(stretch)) {
    for (std::uint64_t index = stretch->first; index != stretch->second.end; ++index) {
      Block block = (*this)[index];
      if (!block.spill) spill(block, writer, pool);
      entries_.set(index, entry_of(block));
    }
  }
}

void BlockList::discard(std::uint64_t first, std::uint64_t end) {
  // Only whole pages are freed, so neighbours go together.
  ScratchRange together;
  for (std::uint64_t index = first; index != end; ++index) {
    const Entry entry = entries_[index];
    entries_.set(index, {.partition = entry.partition});
    if (entry.place != Entry::Place::scratch) continue;
    if (entry.range.file == together.file && entry.range.offset == together.offset + together.size) {
      together.size += entry.range.size;
    } else if (const ScratchRange done = std::exchange(together, entry.range); done.size != 0) {
      scratch_.discard(done);
    }
  }
  if (together.size != 0) scratch_.discard(together);
  in_memory_.erase(in_memory_.lower_bound(first), in_memory_.lower_bound(end));
}

void BlockList::clear() noexcept {
  try {
    discard(0, size());
  } catch (const std::exception&) {
    // The space is freed when the process ends.
  }
  entries_ = {};
  in_memory_.clear();
}

}  // namespace mr::detail
