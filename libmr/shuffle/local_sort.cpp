#include "shuffle/local_sort.hpp"

#include <boost/align/align_up.hpp>

#include "shuffle/reduce_input.hpp"

namespace mr::detail {

RecordStream* LocalSort::finish() {
  flush();
  buffer_ = {};
  if (!runs_.empty()) sorted_ = merge_own_runs(std::move(runs_), blocks_, memory_share_, workspace_, exchange_, tally_);
  return sorted_.get();
}

void LocalSort::make_room(std::size_t size) {
  constexpr std::size_t kLargestBatch = 32 << 20;
  memory_.limits().check_encoded_record(size);
  memory_.admit_record(size);
  flush();
  if (buffer_.size() <= size) {
    const std::size_t capacity = std::max(size + 1, std::min(memory_share_, kLargestBatch));
    buffer_ = {};
    buffer_ = memory_.allocate(boost::alignment::align_up(capacity, kSortBytesPerRecord));
  }
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
}

void LocalSort::flush() {
  if (partition_records_[0] == 0) return;
  const Batch batch{.run = {},
                    .partition_records = {std::exchange(partition_records_[0], 0)},
                    .size = static_cast<std::uint64_t>(cursor_ - buffer_.data()),
                    .memory = buffer_,
                    .block_bytes = memory_.limits().block_bytes};
  BatchOutcome outcome;
  const std::uint64_t first = blocks_->size();
  blocks_->append(sort_batch(batch, Shuffle{}, RunHome::scratch, workspace_, outcome));
  runs_.push_back({{}, first, blocks_->size(), outcome.summary.largest_block});
  for (const Builtin counter : {Builtin::SPILLED_RECORDS, Builtin::FILE_BYTES_WRITTEN})
    tally_[counter] += outcome.tally[counter];
}

}  // namespace mr::detail
