#include "shuffle/reduce_input.hpp"

#include <mr/detail/sinks.hpp>

#include <algorithm>

#include "shuffle/rank_stretch.hpp"
#include "shuffle/run_writer.hpp"
#include "shuffle/spill.hpp"
#include "sort/merge.hpp"

namespace mr::detail {
namespace {

/// The holder of a run that the task wrote for itself.
constexpr WorkerId kThisTask = 0;

class Merges {
 public:
  /// `own` has the blocks of the task's own runs, and `shuffle` all others.
  Merges(ShuffleId shuffle, std::shared_ptr<BlockList> own, const KeyTest& less, Workspace& workspace,
         Exchange& exchange, Tally& tally, const BlockMeter& meter)
      : shuffle_(shuffle),
        own_(std::move(own)),
        less_(less),
        workspace_(workspace),
        exchange_(exchange),
        tally_(tally),
        meter_(meter) {}

  /// Merges neighbours, which keeps upstream order, until all can be open at once.
  [[nodiscard]] std::unique_ptr<RecordStream> open_within(PagedList<RunSlice> runs, std::size_t memory) const {
    std::size_t total = 0;
    for (const RunSlice run : runs) total += cost(run);
    while (total > memory && runs.size() > 2) {
      PagedList<RunSlice> fewer;
      for (std::size_t next = 0; next != runs.size();) {
        std::vector<RunSlice> group{runs[next++]};
        std::size_t bytes = cost(group.front());
        // Two at least, and no more than it takes to fit.
        while (next != runs.size() && total - bytes + cost(group.front()) > memory &&
               (group.size() == 1 || bytes + cost(runs[next]) <= memory))
          bytes += cost(group.emplace_back(runs[next++]));
        const RunSlice merged = group.size() == 1 ? group.front() : merge_into_one(group);
        fewer.push_back(merged);
        total = total - bytes + cost(merged);
      }
      runs = std::move(fewer);
    }
    std::vector<RunSlice> all;
    all.reserve(runs.size());
    for (const RunSlice run : runs) all.push_back(run);
    return open(all);
  }

 private:
  [[nodiscard]] std::unique_ptr<RecordStream> open(std::span<const RunSlice> runs) const {
    std::vector<BlockSource> sources;
    std::vector<RunSlice> read_ahead;
    for (const RunSlice& run : runs) {
      if (reads_ahead(run)) read_ahead.push_back(run);
      sources.emplace_back([merges = *this, rest = run]() mutable { return merges.next_block(rest); });
    }
    if (!read_ahead.empty()) exchange_.request(shuffle_, read_ahead);
    return merge(std::move(sources), less_);
  }

  [[nodiscard]] bool reads_ahead(const RunSlice& run) const {
    return run.holder != kThisTask && run.largest_block <= workspace_.limits.large_record;
  }

  /// The block being read, and the one on its way.
  static std::size_t cost(const RunSlice& run) { return 2 * std::size_t{run.largest_block} + 1536; }

  Buffer next_block(RunSlice& rest) const {
    workspace_.pulse.check();
    if (rest.first == rest.end) return {};
    meter_(0, 1);
    const bool is_own = rest.holder == kThisTask;
    const Block block =
        is_own ? read_back((*own_)[rest.first++], workspace_.scratch, workspace_.pool) : fetch_next(rest);
    if (block.spill) tally_[Builtin::FILE_BYTES_READ] += block.stored_size();
    return is_own ? unpack(block, workspace_.pool) : unpack_from(rest.holder, block, workspace_.pool);
  }

  Block fetch_next(RunSlice& rest) const {
    if (!reads_ahead(rest)) exchange_.request(shuffle_, {&rest, 1});
    Block block = exchange_.receive(shuffle_, {rest.run, rest.first++});
    if (reads_ahead(rest) && rest.first != rest.end) exchange_.request(shuffle_, {&rest, 1});
    tally_[Builtin::REDUCE_SHUFFLE_BYTES] += block.bytes.size();
    return block;
  }

  [[nodiscard]] RunSlice merge_into_one(std::span<const RunSlice> runs) const {
    RunWriter merged(workspace_, {.block_bytes = workspace_.limits.block_bytes, .home = RunHome::scratch}, tally_);
    const std::uint64_t first = own_->size();
    const std::unique_ptr<RecordStream> records = open(runs);
    for (auto batch = records->take_batch(); !batch.empty(); batch = records->take_batch()) {
      for (const Record& record : batch) append_record(merged, record.key(), record.value());
      own_->append(merged.take_blocks());
    }
    own_->append(merged.finish());
    for (const RunSlice& run : runs) {
      if (run.holder == kThisTask) own_->discard(run.first, run.end);
    }
    meter_(own_->size() - first, 0);
    return {{}, first, own_->size(), merged.summary().largest_block, kThisTask};
  }

  ShuffleId shuffle_;
  std::shared_ptr<BlockList> own_;
  const KeyTest& less_;
  Workspace& workspace_;
  Exchange& exchange_;
  Tally& tally_;
  const BlockMeter& meter_;
};

PagedList<RunSlice> slices_of(const ShuffleInput& input, Exchange& exchange) {
  const auto* const range = std::get_if<RankRange>(&input.part);
  if (range == nullptr) return exchange.list_runs(input.shuffle, std::get<KeyPartition>(input.part).partition);
  if (range->is_of_all_runs) return exchange.list_runs(input.shuffle, 0);
  PagedList<RunSlice> slices;
  for (const RunSlice& slice : range->slices) slices.push_back(slice);
  return slices;
}

}  // namespace

Buffer unpack_from(WorkerId holder, const Block& block, MemoryPool& pool) try {
  return unpack(block, pool);
} catch (const StorageError& error) {
  throw RelayedFailure({Failure::Kind::damaged, error.what(), holder});
}

std::unique_ptr<RecordStream> open_reduce_input(const ShuffleInput& input, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Exchange& exchange,
                                                AttemptReport& report, const BlockMeter& meter) {
  PagedList<RunSlice> runs = slices_of(input, exchange);
  for (const RunSlice run : runs) {
    memory.admit_record(run.largest_block);
    meter(run.end - run.first, 0);
  }
  const Merges merges(input.shuffle, std::make_shared<BlockList>(workspace.scratch),
                      workspace.plan.shuffles[input.shuffle].order.less, workspace, exchange, report.tally, meter);
  std::unique_ptr<RecordStream> records = merges.open_within(std::move(runs), memory_share);
  const auto* range = std::get_if<RankRange>(&input.part);
  return range == nullptr
             ? std::move(records)
             : rank_stretch(std::move(records), *range, workspace.plan.shuffles[input.shuffle], report.input_digest);
}

std::unique_ptr<RecordStream> merge_own_runs(PagedList<RunSlice> runs, std::shared_ptr<BlockList> blocks,
                                             std::size_t memory_share, Workspace& workspace, Exchange& exchange,
                                             Tally& tally) {
  static const KeyTest by_bytes;
  return Merges(0, std::move(blocks), by_bytes, workspace, exchange, tally, no_meter())
      .open_within(std::move(runs), memory_share);
}

const BlockMeter& no_meter() {
  static const BlockMeter deaf = [](std::size_t /*due*/, std::size_t /*read*/) {};
  return deaf;
}

}  // namespace mr::detail
