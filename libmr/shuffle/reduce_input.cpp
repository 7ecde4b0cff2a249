#include "shuffle/reduce_input.hpp"

#include <mr/detail/sinks.hpp>

#include <algorithm>

#include "shuffle/rank_stretch.hpp"
#include "shuffle/run_writer.hpp"
#include "shuffle/spill.hpp"
#include "sort/merge.hpp"

namespace mr::detail {
namespace {

struct Source {
  RunSlice slice;
  std::shared_ptr<OwnedRun> local{};  ///< If this task wrote it.
};

Source local_source(std::shared_ptr<OwnedRun> run) {
  RunSlice slice{{}, 0, static_cast<std::uint32_t>(run->blocks.size())};
  for (const Block& block : run->blocks) slice.largest_block = std::max(slice.largest_block, block.size);
  return {slice, std::move(run)};
}

class Merges {
 public:
  /// `shuffle` has the sources that are not local.
  Merges(ShuffleId shuffle, const KeyTest& less, Workspace& workspace, Exchange& exchange, Tally& tally,
         const BlockMeter& meter)
      : shuffle_(shuffle), less_(less), workspace_(workspace), exchange_(exchange), tally_(tally), meter_(meter) {}

  std::unique_ptr<RecordStream> open(std::span<const Source> sources) const {
    std::vector<BlockSource> runs;
    std::vector<RunSlice> read_ahead;
    for (const Source& source : sources) {
      if (reads_ahead(source)) read_ahead.push_back(source.slice);
      runs.emplace_back([merges = *this, source = source]() mutable { return merges.next_block(source); });
    }
    if (!read_ahead.empty()) exchange_.request(shuffle_, read_ahead);
    return merge(std::move(runs), less_);
  }

  /// Merges neighbours, which keeps upstream order, until all can be open at once.
  void reduce_to_fit(std::vector<Source>& sources, std::size_t memory) const {
    std::size_t total = 0;
    for (const Source& source : sources) total += cost(source);
    while (total > memory && sources.size() > 2) {
      std::vector<Source> fewer;
      for (auto first = sources.begin(), end = first; first != sources.end(); first = end) {
        std::size_t group = cost(*end++);
        // Two at least, and no more than it takes to fit.
        while (end != sources.end() && total - group + cost(*first) > memory &&
               (end - first == 1 || group + cost(*end) <= memory))
          group += cost(*end++);
        fewer.push_back(end - first == 1 ? *first : merge_into_one({first, end}));
        std::fill(first, end, Source{});
        total = total - group + cost(fewer.back());
      }
      sources = std::move(fewer);
    }
  }

 private:
  [[nodiscard]] bool reads_ahead(const Source& source) const {
    return !source.local && source.slice.largest_block <= workspace_.limits.large_record;
  }

  /// The block being read, and the one on its way.
  static std::size_t cost(const Source& source) { return 2 * std::size_t{source.slice.largest_block} + 1024; }

  Buffer next_block(Source& source) const {
    workspace_.pulse.check();
    RunSlice& slice = source.slice;
    if (slice.first == slice.end) return {};
    meter_(0, 1);
    const Block block = source.local
                            ? read_back(source.local->blocks[slice.first++], workspace_.scratch, workspace_.pool)
                            : fetch_next(source);
    if (block.spill) tally_[Builtin::FILE_BYTES_READ] += block.stored_size();
    return source.local ? unpack(block, workspace_.pool) : unpack_from(slice.holder, block, workspace_.pool);
  }

  Block fetch_next(Source& source) const {
    RunSlice& slice = source.slice;
    if (!reads_ahead(source)) exchange_.request(shuffle_, {&slice, 1});
    Block block = exchange_.receive(shuffle_, {slice.run, slice.first++});
    if (reads_ahead(source) && slice.first != slice.end) exchange_.request(shuffle_, {&slice, 1});
    tally_[Builtin::REDUCE_SHUFFLE_BYTES] += block.bytes.size();
    return block;
  }

  [[nodiscard]] Source merge_into_one(std::span<const Source> sources) const {
    RunWriter run(workspace_, {.block_bytes = workspace_.limits.block_bytes, .home = RunHome::scratch}, tally_);
    const std::unique_ptr<RecordStream> records = open(sources);
    for (auto batch = records->take_batch(); !batch.empty(); batch = records->take_batch()) {
      for (const Record& record : batch) append_record(run, record.key(), record.value());
    }
    Source merged = local_source(std::make_shared<OwnedRun>(run.finish(), workspace_.scratch));
    meter_(merged.slice.end, 0);
    return merged;
  }

  ShuffleId shuffle_;
  const KeyTest& less_;
  Workspace& workspace_;
  Exchange& exchange_;
  Tally& tally_;
  const BlockMeter& meter_;
};

std::vector<RunSlice> slices_of(const ShuffleInput& input, Exchange& exchange) {
  if (const auto* range = std::get_if<RankRange>(&input.part)) return range->slices;
  return exchange.list_runs(input.shuffle, std::get<KeyPartition>(input.part).partition);
}

}  // namespace

Buffer unpack_from(WorkerId holder, const Block& block, MemoryPool& pool) try {
  return unpack(block, pool);
} catch (const ScratchError& error) {
  throw RelayedFailure({Failure::Kind::damaged, error.what(), holder});
}

std::unique_ptr<RecordStream> open_reduce_input(const ShuffleInput& input, std::size_t memory_share,
                                                Workspace& workspace, TaskMemory& memory, Exchange& exchange,
                                                AttemptReport& report, const BlockMeter& meter) {
  std::vector<Source> sources;
  for (const RunSlice& slice : slices_of(input, exchange)) {
    if (slice.first != slice.end) sources.push_back({slice});
    memory.admit_record(slice.largest_block);
    meter(slice.end - slice.first, 0);
  }
  const Merges merges(input.shuffle, workspace.plan.shuffles[input.shuffle].order.less, workspace, exchange,
                      report.tally, meter);
  merges.reduce_to_fit(sources, memory_share);
  std::unique_ptr<RecordStream> records = merges.open(sources);
  const auto* range = std::get_if<RankRange>(&input.part);
  return range == nullptr
             ? std::move(records)
             : rank_stretch(std::move(records), *range, workspace.plan.shuffles[input.shuffle], report.input_digest);
}

std::unique_ptr<RecordStream> merge_own_runs(std::vector<std::shared_ptr<OwnedRun>> runs, std::size_t memory_share,
                                             Workspace& workspace, Exchange& exchange, Tally& tally) {
  static const KeyTest by_bytes;
  std::vector<Source> sources;
  sources.reserve(runs.size());
  for (std::shared_ptr<OwnedRun>& run : runs) sources.push_back(local_source(std::move(run)));
  const Merges merges(0, by_bytes, workspace, exchange, tally, no_meter());
  merges.reduce_to_fit(sources, memory_share);
  return merges.open(sources);
}

const BlockMeter& no_meter() {
  static const BlockMeter deaf = [](std::size_t /*due*/, std::size_t /*read*/) {};
  return deaf;
}

}  // namespace mr::detail
