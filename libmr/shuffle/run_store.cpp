#include "shuffle/run_store.hpp"

#include <algorithm>

#include "task/failure.hpp"

namespace mr::detail {

RunStore::RunStore(WorkerId worker, const MemoryLimits& limits, MemoryPool& pool, Scratch& scratch)
    : worker_(worker), limits_(limits), pool_(pool), scratch_(scratch) {
  take_memory_back();
}

PagedList<std::uint64_t>& RunStore::Runs::last_of_tasks(const AttemptId& attempt) {
  PagedList<std::uint64_t>& last = last_by_stage[attempt.stage];
  last.grow_to(std::size_t{attempt.task} + 1);
  return last;
}

std::uint64_t RunStore::add(ShuffleKey shuffle, WorkerId origin, const RunId& run, const std::vector<Block>& blocks) {
  Runs& runs = shuffles_.try_emplace(shuffle, scratch_).first->second;
  PagedList<std::uint64_t>& last = runs.last_of_tasks(run.attempt);
  const std::uint64_t first = runs.blocks.size();
  runs.blocks.append(blocks);
  std::uint64_t latest = last[run.attempt.task];
  while (latest != 0 && runs.all[latest - 1].id.attempt != run.attempt) latest = runs.all[latest - 1].previous_of_task;
  if (latest != 0 && runs.all[latest - 1].id.sequence >= run.sequence) {
    runs.blocks.discard(first, runs.blocks.size());
    return first;
  }
  runs.all.push_back({run, origin, first, runs.blocks.size(), last[run.attempt.task]});
  last.set(run.attempt.task, runs.all.size());
  if (lent_) runs.blocks.evict(pool_);
  return first;
}

void RunStore::discard(ShuffleKey shuffle, const AttemptId& attempt) {
  const auto found = shuffles_.find(shuffle);
  if (found == shuffles_.end()) return;
  Runs& runs = found->second;
  for (std::uint64_t number = runs.last_of_tasks(attempt)[attempt.task]; number != 0;) {
    Run run = runs.all[number - 1];
    if (run.id.attempt == attempt) {
      run.origin = 0;
      runs.all.set(number - 1, run);
      runs.blocks.discard(run.first_block, run.end_block);
    }
    number = run.previous_of_task;
  }
}

void RunStore::retain(const std::vector<ShuffleKey>& shuffles) {
  std::erase_if(shuffles_, [&](const auto& shuffle) {
    return std::find(shuffles.begin(), shuffles.end(), shuffle.first) == shuffles.end();
  });
}

RunList RunStore::list(const RunQuery& query) {
  constexpr std::uint64_t kBytesToDescribeABlock = 128;
  RunList list{query.origin};
  std::uint64_t bytes = 0;
  const auto found = shuffles_.find(query.shuffle);
  if (found == shuffles_.end()) return list;
  Runs& runs = found->second;
  std::uint64_t next = query.first_run;
  while (next < runs.all.size() && list.slices.size() < query.most_slices) {
    Run run = runs.all[next++];
    if (run.origin != query.origin || !query.committed.contains(run.id.attempt)) continue;
    ++list.runs;
    const std::uint64_t first =
        runs.blocks.find(query.first_partition, run.first_block, run.end_block, run.last_listed);
    if (std::exchange(run.last_listed, first) != first) runs.all.set(next - 1, run);
    RunSlice slice{run.id, first, first, 0, worker_};
    for (; slice.end < run.end_block; ++slice.end) {
      const Block block = runs.blocks[slice.end];
      if (block.partition >= query.end_partition) break;
      slice.largest_block = std::max(slice.largest_block, block.size);
      bytes += block.size + kBytesToDescribeABlock;
    }
    if (slice.first != slice.end) list.slices.push_back(slice);
  }
  list.next_run = next < runs.all.size() ? next : 0;
  if (bytes > query.credit) return list;
  for (const RunSlice& slice : list.slices) {
    for (BlockId id{slice.run, slice.first}; id.index != slice.end; ++id.index)
      list.blocks.push_back({id, fetch(query.shuffle, id)});
  }
  return list;
}

Block RunStore::fetch(ShuffleKey shuffle, const BlockId& block) const try {
  return read_back(shuffles_.at(shuffle).blocks[block.index], scratch_, pool_);
} catch (const std::out_of_range&) {
  throw RelayedFailure({Failure::Kind::unreachable, "a block is no longer there.", worker_});
} catch (const StorageError& error) {
  throw RelayedFailure({Failure::Kind::damaged, error.what(), worker_});
}

void RunStore::evict() {
  for (auto& [shuffle, runs] : shuffles_) runs.blocks.evict(pool_);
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

}  // namespace mr::detail
