#include "shuffle/run_summaries.hpp"

namespace mr::detail {
namespace {

std::size_t memory_of(const RunSummary& run) {
  std::size_t bytes = sizeof run;
  for (const Fence& fence : run.fences) bytes += sizeof fence + (fence.key ? fence.key->size() : 0);
  return bytes;
}

}  // namespace

void thin_out(std::vector<Fence>& fences, std::size_t stride) {
  if (stride == 1) return;
  std::vector<Fence> fewer;
  fewer.reserve(fences.size() / stride + 1);
  for (std::size_t index = 0; index < fences.size(); ++index) {
    if (index % stride == 0) fewer.push_back({std::move(fences[index].key)});
    fewer.back().records += fences[index].records;
    fewer.back().blocks += fences[index].blocks;
    fewer.back().largest_block = std::max(fewer.back().largest_block, fences[index].largest_block);
  }
  fences = std::move(fewer);
}

void RunSummaries::add(RunSummary run) {
  // The sum of the checksums then depends on their order, and not on which are folded.
  run.checksum *= 2 * std::uint64_t{count_++} + 1;
  thin_out(run.fences, stride_);
  bytes_ += memory_of(run);
  is_folded_ = is_folded_ || (run.fences.empty() && run.records != 0);
  runs_.push_back(std::move(run));
  if (!is_folded_ && bytes_ > most_bytes_) {
    stride_ *= 2;
    bytes_ = 0;
    for (RunSummary& earlier : runs_) {
      thin_out(earlier.fences, 2);
      bytes_ += memory_of(earlier);
    }
    is_folded_ = bytes_ > most_bytes_ / 16 * 15;
  }
  if (is_folded_) runs_ = std::vector{folded(runs_)};
}

RunSummary folded(const std::vector<RunSummary>& runs) {
  RunSummary all{.count = 0};
  for (const RunSummary& run : runs) {
    all.count += run.count;
    all.bytes += run.bytes;
    all.digest += run.digest;
    all.records += run.records;
    all.largest_block = std::max(all.largest_block, run.largest_block);
    all.checksum += run.checksum;
  }
  return all;
}

}  // namespace mr::detail
