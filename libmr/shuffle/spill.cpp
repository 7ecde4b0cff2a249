#include "shuffle/spill.hpp"

#include <isa-l/crc64.h>
#include <lz4.h>

namespace mr::detail {
namespace {

/// A larger block holds a large record, of which there is no room for another copy.
constexpr std::size_t kLargestCompressed = 1 << 20;

}  // namespace

Checksum checksum_of(std::string_view records, std::uint64_t seed) {
  return {seed, crc64_ecma_refl(seed, reinterpret_cast<const unsigned char*>(records.data()), records.size())};
}

void compress(Block& block, MemoryPool& pool) {
  if (block.size > kLargestCompressed) return;
  const int size = static_cast<int>(block.size);
  const int bound = LZ4_compressBound(size);
  const Buffer compressed = pool.allocate(static_cast<std::size_t>(bound));
  const int compressed_size = LZ4_compress_default(block.bytes.data(), compressed.data(), size, bound);
  if (compressed_size < size - size / 8) block.bytes = compressed.slice(0, static_cast<std::size_t>(compressed_size));
}

void spill(Block& block, Scratch::Writer& writer, MemoryPool& pool) {
  if (!block.checksum.is_set()) block.checksum = checksum_of(block.bytes.view());
  Block packed = block;
  compress(packed, pool);
  block.spill = writer.append(packed.bytes.view());
  block.bytes = {};
}

Block read_back(Block block, Scratch& scratch, MemoryPool& pool) {
  if (block.spill) {
    block.bytes = pool.allocate(block.spill->size);
    scratch.read(*block.spill, block.bytes.data());
  }
  return block;
}

Buffer unpack(const Block& block, MemoryPool& pool) {
  Buffer records = block.bytes;
  if (records.size() < block.size && block.size <= kLargestCompressed) {
    records = pool.allocate(block.size);
    const int size = LZ4_decompress_safe(block.bytes.data(), records.data(), static_cast<int>(block.bytes.size()),
                                         static_cast<int>(block.size));
    records = records.slice(0, static_cast<std::size_t>(std::max(size, 0)));
  }
  if (records.size() == block.size &&
      (!block.checksum.is_set() || checksum_of(records.view(), block.checksum.seed).value == block.checksum.value))
    return records;
  throw StorageError(block.spill ? "a spilled block came back damaged.\nCheck the disk of --scratch, or choose another."
                                 : "a block was damaged in memory.");
}

}  // namespace mr::detail
