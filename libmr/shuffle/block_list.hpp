#pragma once

#include <map>

#include "memory/paged_list.hpp"
#include "shuffle/spill.hpp"

namespace mr::detail {

/// Blocks by number, whose memory and scratch space go with the list. Its index takes no memory for those that are
/// spilled.
class BlockList {
 public:
  explicit BlockList(Scratch& scratch) : scratch_(scratch) {}
  BlockList(const BlockList&) = delete;
  BlockList& operator=(const BlockList&) = delete;
  ~BlockList() { clear(); }

  [[nodiscard]] std::uint64_t size() const { return entries_.size(); }
  void append(std::span<const Block> blocks);

  /// As it is stored. Throws std::out_of_range if it was discarded.
  [[nodiscard]] Block operator[](std::uint64_t index) const;
  /// The first from `first` up to `end` with that partition or a later one. They are in order there. It is
  /// quickest if that lies near `hint`.
  [[nodiscard]] std::uint64_t find(std::uint32_t partition, std::uint64_t first, std::uint64_t end,
                                   std::uint64_t hint) const;

  /// Spills all that are in memory.
  void evict(MemoryPool& pool);
  /// Of what whole calls of `append` have added. The others keep their numbers.
  void discard(std::uint64_t first, std::uint64_t end);
  void clear() noexcept;

 private:
  struct Entry {
    enum class Place : std::uint32_t { nowhere, memory, scratch };

    std::uint32_t partition = 0;
    std::uint32_t records = 0;
    std::uint32_t size = 0;
    Place place = Place::nowhere;
    Checksum checksum{};
    ScratchRange range{};  ///< In memory, only its offset in its stretch.
  };
  /// Blocks that lie side by side in one buffer.
  struct Stretch {
    Buffer bytes;
    std::uint64_t end;
  };

  static Entry entry_of(const Block& block, std::uint64_t offset_in_memory = 0);

  Scratch& scratch_;
  PagedList<Entry> entries_;
  std::map<std::uint64_t, Stretch> in_memory_;  ///< By first block.
};

}  // namespace mr::detail
