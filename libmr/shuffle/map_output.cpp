#include "shuffle/map_output.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>

#include "shuffle/hot_keys.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kFirstCapacity = 32 << 10;
/// Blocks are not made small for the sake of many readers if their index would pass this.
constexpr std::size_t kBlocksPerStage = 64 << 10;

/// Batches that fit in cache sort fastest, but each is one more run to merge. Large stages get larger ones.
std::size_t preferred_capacity(std::uint64_t stage_bytes) {
  return std::clamp<std::size_t>(stage_bytes / 32, 4 << 20, std::size_t{2} << 30);
}

/// A run has a block for each partition that it has records for, and their index is in memory until it is stored.
std::size_t room_for_records(std::size_t memory_share, std::uint32_t partitions, std::uint32_t slots) {
  constexpr std::size_t kBytesToPassABlockOn = 384;
  constexpr std::size_t kIndexPerByteAtMost = kBytesToPassABlockOn / 48;
  const std::size_t with_allowance = memory_share + (16 << 20) / slots;
  const std::size_t beside_all_blocks = with_allowance - std::min(partitions * kBytesToPassABlockOn, with_allowance);
  return std::min(memory_share, std::max(beside_all_blocks, with_allowance / (1 + kIndexPerByteAtMost)));
}

KeyPartitioner stay_in(std::uint32_t partition) {
  return [partition](std::string_view /*key*/, std::uint32_t /*partitions*/) { return partition; };
}

}  // namespace

MapOutput::MapOutput(const TaskSpec& task, const ShuffleTarget& target, const Shuffle& shuffle,
                     std::size_t memory_share, TaskMemory& memory, Exchange& exchange, AttemptReport& report)
    : BatchWriter(target.partitions, target.in_place ? stay_in(task.id.task) : shuffle.partitioner,
                  target.combiner_runs != CombinerRuns::never),
      target_(target),
      stage_tasks_(task.stage_tasks),
      smallest_block_(std::max<std::size_t>(1 << 10, task.stage_bytes / kBlocksPerStage)),
      full_capacity_(std::min(room_for_records(memory_share, target.partitions, memory.limits().slots),
                              preferred_capacity(task.stage_bytes))),
      memory_(memory),
      exchange_(exchange),
      report_(report),
      runs_((8 << 20) / memory.limits().slots + memory_share / 64) {}

void MapOutput::finish() {
  flush();
  buffer_ = {};
  report_.shuffles.push_back({target_.shuffle, runs_.take(), std::move(hot_keys_)});
}

void MapOutput::make_room(std::size_t size) {
  memory_.limits().check_encoded_record(size);
  memory_.admit_record(size);
  if (buffer_.size() < full_capacity_) resize(std::min(full_capacity_, std::max(kFirstCapacity, 32 * buffer_.size())));
  if (fits(size)) return;
  flush();
  if (fits(size)) return;
  buffer_ = {};
  cursor_ = limit_ = nullptr;
  resize(size + 1);
}

void MapOutput::resize(std::size_t capacity) {
  const Buffer old =
      std::exchange(buffer_, memory_.allocate(boost::alignment::align_up(capacity, kSortBytesPerRecord)));
  cursor_ = std::copy(old.data(), cursor_, buffer_.data());
  limit_ = buffer_.end() - (old.end() - limit_);
}

void MapOutput::flush() {
  const auto size = static_cast<std::size_t>(cursor_ - buffer_.data());
  if (size == 0) return;
  // A reader of a rank range takes whole blocks from each run, which should be small beside its share.
  const std::size_t slices = target_.readers > target_.partitions ? 4 * std::size_t{target_.readers} : 1;
  const std::size_t block_bytes = std::min(std::max(size / slices, smallest_block_), memory_.limits().block_bytes);
  const RunId run{report_.id, runs_.count()};
  BatchOutcome outcome = exchange_.combine({target_.shuffle, target_.key, run, partition_records_, size, buffer_,
                                            block_bytes, target_.combiner_runs, stage_tasks_});
  runs_.add(std::move(outcome.summary));
  add_hot_keys(hot_keys_, outcome.hot_keys);
  report_.tally += outcome.tally;
  report_.counters.add(outcome.counters);

  std::fill(partition_records_.begin(), partition_records_.end(), 0);
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
}

}  // namespace mr::detail
