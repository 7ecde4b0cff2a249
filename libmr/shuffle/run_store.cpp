#include "shuffle/run_store.hpp"

#include <algorithm>

#include "shuffle/spill.hpp"

namespace mr::detail {

RunStore::RunStore(Workspace& workspace) : workspace_(workspace) { take_memory_back(); }

void RunStore::add(ShuffleId shuffle, const RunId& run, std::vector<Block> blocks) {
  if (lent_) evict(blocks);
  tentative_[run.attempt][shuffle][run] = std::move(blocks);
}

void RunStore::commit(const AttemptId& attempt) {
  for (auto& [shuffle, runs] : tentative_[attempt]) committed_[shuffle].merge(runs);
  tentative_.erase(attempt);
}

void RunStore::discard(const AttemptId& attempt) {
  for (const auto& [shuffle, runs] : tentative_[attempt]) {
    for (const auto& [run, blocks] : runs) detail::discard(blocks, workspace_.scratch);
  }
  tentative_.erase(attempt);
}

void RunStore::drop(ShuffleId shuffle) {
  for (const auto& [run, blocks] : committed_[shuffle]) detail::discard(blocks, workspace_.scratch);
  committed_.erase(shuffle);
}

std::vector<RunSlice> RunStore::list(ShuffleId shuffle, std::uint32_t partition) const {
  std::vector<RunSlice> slices;
  const auto runs = committed_.find(shuffle);
  if (runs == committed_.end()) return slices;
  for (const auto& [run, blocks] : runs->second) {
    const auto first = std::partition_point(blocks.begin(), blocks.end(),
                                            [&](const Block& block) { return block.partition < partition; });
    const auto index = static_cast<std::uint32_t>(first - blocks.begin());
    RunSlice& slice = slices.emplace_back(RunSlice{run, index, index});
    for (; slice.end < blocks.size() && blocks[slice.end].partition == partition; ++slice.end) {
      slice.largest_block = std::max(slice.largest_block, blocks[slice.end].size);
    }
  }
  return slices;
}

Block RunStore::fetch(ShuffleId shuffle, const BlockId& block) const {
  return read_back(committed_.at(shuffle).at(block.run).at(block.index), workspace_.scratch, workspace_.pool);
}

void RunStore::lend_memory() {
  lent_ = true;
  workspace_.pool.set_store_limit(0);
  const auto evict_all = [this](std::map<ShuffleId, Runs>& shuffles) {
    for (auto& [shuffle, runs] : shuffles) {
      for (auto& [run, blocks] : runs) evict(blocks);
    }
  };
  evict_all(committed_);
  for (auto& [attempt, shuffles] : tentative_) evict_all(shuffles);
  workspace_.pool.trim();
}

void RunStore::take_memory_back() {
  lent_ = false;
  workspace_.pool.set_store_limit(workspace_.limits.store_bytes);
}

void RunStore::evict(std::vector<Block>& blocks) {
  std::optional<Scratch::Writer> writer;
  for (Block& block : blocks) {
    if (block.spill) continue;
    if (!writer) writer.emplace(workspace_.scratch);
    spill(block, *writer, workspace_.pool);
  }
}

}  // namespace mr::detail
