#include "shuffle/run_store.hpp"

#include <algorithm>

namespace mr::detail {

RunStore::RunStore(const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch)
    : limits_(limits), pool_(pool), scratch_(scratch) {
  take_memory_back();
}

void RunStore::add(ShuffleId shuffle, const RunId& run, std::vector<Block> blocks) {
  Runs added{{run, std::make_shared<OwnedRun>(std::move(blocks), scratch_)}};
  if (lent_) evict(added);
  tentative_[run.attempt][shuffle].merge(added);
}

void RunStore::commit(const AttemptId& attempt) {
  for (auto& [shuffle, runs] : tentative_[attempt]) committed_[shuffle].merge(runs);
  tentative_.erase(attempt);
}

std::vector<RunSlice> RunStore::list(ShuffleId shuffle, std::uint32_t partition) const {
  std::vector<RunSlice> slices;
  const auto runs = committed_.find(shuffle);
  if (runs == committed_.end()) return slices;
  for (const auto& [id, run] : runs->second) {
    const std::vector<Block>& blocks = run->blocks;
    const auto first = std::partition_point(blocks.begin(), blocks.end(),
                                            [&](const Block& block) { return block.partition < partition; });
    const auto index = static_cast<std::uint32_t>(first - blocks.begin());
    RunSlice& slice = slices.emplace_back(RunSlice{id, index, index});
    for (; slice.end < blocks.size() && blocks[slice.end].partition == partition; ++slice.end) {
      slice.largest_block = std::max(slice.largest_block, blocks[slice.end].size);
    }
  }
  return slices;
}

Block RunStore::fetch(ShuffleId shuffle, const BlockId& block) const {
  return read_back(committed_.at(shuffle).at(block.run)->blocks.at(block.index), scratch_, pool_);
}

void RunStore::evict() {
  for (const auto& [shuffle, runs] : committed_) evict(runs);
  for (const auto& [dataset, runs] : kept_) evict(runs);
  for (const auto& [attempt, shuffles] : tentative_) {
    for (const auto& [shuffle, runs] : shuffles) evict(runs);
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

std::string RunStore::records_of(ShuffleId shuffle) {
  std::string records;
  for (const auto& [id, run] : committed_[shuffle]) {
    for (const Block& block : run->blocks) records += unpack(read_back(block, scratch_, pool_), scratch_, pool_).view();
  }
  return records.append(kPadding, '\0');
}

void RunStore::clear(const std::function<bool(std::uint64_t)>& wanted) {
  tentative_.clear();
  committed_.clear();
  std::erase_if(kept_, [&](const auto& dataset) { return !wanted(dataset.first); });
  take_memory_back();
}

bool RunStore::offer(std::uint64_t dataset, ShuffleId shuffle) {
  if (kept_.contains(dataset)) committed_[shuffle] = kept_[dataset];
  return kept_.contains(dataset);
}

void RunStore::evict(const Runs& runs) {
  std::optional<Scratch::Writer> writer;
  for (const auto& [id, run] : runs) {
    for (Block& block : run->blocks) {
      if (block.spill) continue;
      if (!writer) writer.emplace(scratch_);
      spill(block, *writer, pool_);
    }
  }
}

}  // namespace mr::detail
