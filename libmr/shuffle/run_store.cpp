#include "shuffle/run_store.hpp"

#include <algorithm>

#include "task/failure.hpp"

namespace mr::detail {

RunStore::RunStore(WorkerId worker, const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch)
    : worker_(worker), limits_(limits), pool_(pool), scratch_(scratch) {
  take_memory_back();
}

void RunStore::add(ShuffleKey shuffle, WorkerId origin, const RunId& run, std::vector<Block> blocks) {
  auto owned = std::make_unique<OwnedRun>(std::move(blocks), scratch_);
  if (lent_) evict(owned->blocks);
  shuffles_[shuffle].try_emplace(run, Run{origin, std::move(owned)});
}

void RunStore::discard(ShuffleKey shuffle, const AttemptId& attempt) {
  std::map<RunId, Run>& runs = shuffles_[shuffle];
  runs.erase(runs.lower_bound({attempt}), runs.lower_bound({{attempt.stage, attempt.task, attempt.attempt + 1}}));
}

void RunStore::retain(const std::vector<ShuffleKey>& shuffles) {
  std::erase_if(shuffles_, [&](const auto& shuffle) {
    return std::find(shuffles.begin(), shuffles.end(), shuffle.first) == shuffles.end();
  });
}

RunList RunStore::list(const RunQuery& query) const {
  constexpr std::uint64_t kBytesToDescribeABlock = 128;
  RunList list{query.origin};
  std::uint64_t bytes = 0;
  const auto runs = shuffles_.find(query.shuffle);
  if (runs == shuffles_.end()) return list;
  for (const auto& [id, run] : runs->second) {
    if (run.origin != query.origin || !query.committed.contains(id.attempt)) continue;
    ++list.runs;
    const std::vector<Block>& blocks = run.owned->blocks;
    const auto first = std::partition_point(
        blocks.begin(), blocks.end(), [&](const Block& block) { return block.partition < query.first_partition; });
    const auto index = static_cast<std::uint32_t>(first - blocks.begin());
    RunSlice slice{id, index, index, 0, worker_};
    for (; slice.end < blocks.size() && blocks[slice.end].partition < query.end_partition; ++slice.end) {
      slice.largest_block = std::max(slice.largest_block, blocks[slice.end].size);
      bytes += blocks[slice.end].size + kBytesToDescribeABlock;
    }
    if (slice.first != slice.end) list.slices.push_back(slice);
  }
  if (bytes > query.credit) return list;
  for (const RunSlice& slice : list.slices) {
    for (BlockId id{slice.run, slice.first}; id.index != slice.end; ++id.index)
      list.blocks.push_back({id, fetch(query.shuffle, id)});
  }
  return list;
}

Block RunStore::fetch(ShuffleKey shuffle, const BlockId& block) const try {
  return read_back(shuffles_.at(shuffle).at(block.run).owned->blocks.at(block.index), scratch_, pool_);
} catch (const std::out_of_range&) {
  throw RelayedFailure({Failure::Kind::unreachable, "a block is no longer there.", worker_});
} catch (const ScratchError& error) {
  throw RelayedFailure({Failure::Kind::damaged, error.what(), worker_});
}

void RunStore::evict() {
  for (const auto& [shuffle, runs] : shuffles_) {
    for (const auto& [id, run] : runs) evict(run.owned->blocks);
  }
}

void RunStore::lend_memory() {
  lent_ = true;
  pool_.set_store_limit(0);
  evict();
  pool_.trim();
}

void RunStore::take_memory_back() {
  lent_ = false;
  pool_.set_store_limit(limits_.store_bytes);
}

void RunStore::evict(std::vector<Block>& blocks) {
  std::optional<Scratch::Writer> writer;
  for (Block& block : blocks) {
    if (block.spill) continue;
    if (!writer) writer.emplace(scratch_);
    spill(block, *writer, pool_);
  }
}

}  // namespace mr::detail
