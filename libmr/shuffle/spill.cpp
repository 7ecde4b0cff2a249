#include "shuffle/spill.hpp"

#include <lz4.h>
#include <mr/detail/hash.hpp>

namespace mr::detail {
namespace {

/// A larger block holds a large record, of which there is no room for another copy.
constexpr std::size_t kLargestCompressed = 1 << 20;

}  // namespace

void spill(Block& block, Scratch::Writer& writer, MemoryPool& pool) {
  Buffer stored = block.bytes;
  if (stored.size() <= kLargestCompressed) {
    const int size = static_cast<int>(stored.size());
    const int bound = LZ4_compressBound(size);
    const Buffer compressed = pool.allocate(static_cast<std::size_t>(bound));
    const int compressed_size = LZ4_compress_default(stored.data(), compressed.data(), size, bound);
    if (compressed_size < size - size / 8) stored = compressed.slice(0, static_cast<std::size_t>(compressed_size));
  }
  block.spill = {writer.append(stored.view()), hash_bytes(stored.view())};
  block.bytes = {};
}

Block read_back(Block block, Scratch& scratch, MemoryPool& pool) {
  if (block.spill) {
    block.bytes = pool.allocate(block.spill->range.size);
    scratch.read(block.spill->range, block.bytes.data());
  }
  return block;
}

Buffer unpack(const Block& block, const Scratch& scratch, MemoryPool& pool) {
  if (!block.spill) return block.bytes;
  if (hash_bytes(block.bytes.view()) == block.spill->checksum) {
    if (block.bytes.size() == block.size) return block.bytes;
    Buffer records = pool.allocate(block.size);
    const int size = static_cast<int>(block.size);
    if (LZ4_decompress_safe(block.bytes.data(), records.data(), static_cast<int>(block.bytes.size()), size) == size)
      return records;
  }
  throw PlacedError(scratch.directory() +
                    ": a spilled block came back damaged.\nCheck that disk, or choose another with --scratch.");
}

void discard(const std::vector<Block>& blocks, Scratch& scratch) {
  // Only whole pages are freed, so neighbours go together.
  ScratchRange stretch;
  for (const Block& block : blocks) {
    if (!block.spill) continue;
    const ScratchRange& range = block.spill->range;
    if (range.file == stretch.file && range.offset == stretch.offset + stretch.size) {
      stretch.size += range.size;
    } else if (const ScratchRange done = std::exchange(stretch, range); done.size != 0) {
      scratch.discard(done);
    }
  }
  if (stretch.size != 0) scratch.discard(stretch);
}

}  // namespace mr::detail
