/// Moves blocks between memory and scratch space.
#pragma once

#include "memory/memory_pool.hpp"
#include "shuffle/run.hpp"

namespace mr::detail {

Checksum checksum_of(std::string_view records, std::uint64_t seed = 1);

/// Compresses the bytes of a block that has its records in memory, if that saves an eighth.
void compress(Block& block, MemoryPool& pool);

/// Writes the block's records, checksummed, and compressed if that pays, and lets go of their memory.
void spill(Block& block, Scratch::Writer& writer, MemoryPool& pool);

/// The block with its stored bytes in memory.
Block read_back(Block block, Scratch& scratch, MemoryPool& pool);

/// The records of such a block. Throws StorageError if they are not what was written.
Buffer unpack(const Block& block, MemoryPool& pool);

}  // namespace mr::detail
