#pragma once

#include <mr/detail/byte_sink.hpp>

#include "counters/tally.hpp"
#include "shuffle/run.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

struct RunLayout {
  std::size_t block_bytes;
  std::size_t expected_bytes = 0;   ///< Zero if unknown.
  const Shuffle* ranked = nullptr;  ///< The shuffle, if it is cut by rank.
  RunHome home = RunHome::store;
};

/// Cuts sorted records into blocks. They stay in memory while the store has room, and are spilled otherwise.
class RunWriter final : public ByteSink {
 public:
  RunWriter(Workspace& workspace, RunLayout layout, Tally& tally)
      : workspace_(workspace), layout_(layout), tally_(tally) {}

  /// Partitions come in ascending order.
  void start_partition(std::uint32_t partition);

  /// Copies a record, header and all, from a padded buffer.
  void copy(const char* header, const char* end) {
    const auto size = static_cast<std::size_t>(end - header);
    char* const to = reserve(size);
    constexpr std::size_t kStep = 32;
    if (size <= 8 * kStep) {
      for (std::size_t at = 0; at < size; at += kStep) std::memcpy(to + at, header + at, kStep);
    } else {
      std::memcpy(to, header, size);
    }
    add_record(to, to + size);
  }

  /// Those that are closed, and have not been taken.
  std::vector<Block> take_blocks() { return std::exchange(blocks_, {}); }
  std::vector<Block> finish();
  [[nodiscard]] const RunSummary& summary() const { return summary_; }

 private:
  void make_room(std::size_t size) override;
  void close_block();
  void add_to_fences(const Block& block);

  Workspace& workspace_;
  RunLayout layout_;
  Tally& tally_;
  std::vector<Block> blocks_;
  RunSummary summary_;
  std::uint32_t partition_ = 0;
  std::uint64_t records_in_blocks_ = 0;
  std::size_t bytes_since_fence_ = 0;
  std::string last_key_;  ///< The start of the last block's last key.
  Buffer room_;           ///< Starts with the open block.
  bool room_is_stored_ = false;
  std::optional<Scratch::Writer> scratch_;
};

}  // namespace mr::detail
