#include "shuffle/batch.hpp"

#include <deque>
#include <numeric>

#include "memory/memory_sink.hpp"
#include "shuffle/hot_keys.hpp"
#include "shuffle/run_writer.hpp"
#include "sort/merge_sort.hpp"
#include "sort/radix_sort.hpp"
#include "task/failure.hpp"

namespace mr::detail {
namespace {

static_assert(2 * sizeof(SortEntry) == BatchWriter::kSortBytesPerRecord);

/// Sorted records lie all over their batch, so each is asked for well before it is needed.
void prefetch_ahead(std::span<const SortEntry> entries, std::size_t index) {
  constexpr std::size_t kAhead = 24;
  if (index + kAhead >= entries.size()) return;
  prefetch(entries[index + kAhead].header);
  prefetch(entries[index + kAhead].header + 63);
  prefetch(read_record(entries[index + kAhead / 2].header).end() - 1);
}

class EntryStream final : public RecordStream {
 public:
  explicit EntryStream(std::span<const SortEntry> entries) : entries_(entries) {}

  std::size_t fill(std::span<SortedRecord> batch) override {
    const std::size_t count = std::min(batch.size(), entries_.size() - next_);
    for (SortedRecord& sorted : batch.first(count)) {
      prefetch_ahead(entries_, next_);
      const Record record = read_record(entries_[next_].header);
      sorted = {record, next_++ != 0 && record.key() == last_key_};
      last_key_ = record.key();
    }
    return count;
  }

 private:
  std::span<const SortEntry> entries_;
  std::size_t next_ = 0;
  std::string_view last_key_;
};

/// Lists the batch's records by partition, each in the order of writing.
void list_entries(const Batch& batch, SortEntry* entries) {
  std::vector<SortEntry*> next;
  next.reserve(batch.partition_records.size());
  for (const std::uint32_t count : batch.partition_records) next.push_back(std::exchange(entries, entries + count));
  const char* const end = batch.memory.data() + batch.size;
  for (const char* at = batch.memory.data(); at != end;) {
    prefetch(at + 1024);
    const char* const header = at + sizeof(std::uint32_t);
    *next[load<std::uint32_t>(at)]++ = SortEntry::of(header);
    at = read_record(header).end();
  }
}

void read_all(SortedReader& combiner, std::span<const SortEntry> entries) {
  EntryStream stream(entries);
  combiner.read(std::array<RecordStream*, 1>{&stream});
}

std::vector<SortEntry> combine_into(MemorySink& records, std::span<const SortEntry> entries, const Shuffle& shuffle,
                                    Scope& scope) {
  const std::unique_ptr<SortedReader> combiner = shuffle.make_combiner(scope, records);
  combiner->open();
  read_all(*combiner, entries);
  combiner->close();
  std::vector<SortEntry> combined;
  for (const char* at = records.bytes().begin(); at != records.bytes().end(); at = read_record(at).end())
    combined.push_back(SortEntry::of(at));
  return combined;
}

void sort_entries(std::span<SortEntry> entries, SortEntry* spare, const KeyOrder& order) {
  order.check_on(read_record(entries[0].header).key());
  if (!order.less) return radix_sort(entries, spare);
  // A comparator has no use for slices, so their place holds where the key is.
  for (SortEntry& entry : entries) {
    const Record record = read_record(entry.header);
    entry.slice = static_cast<std::uint64_t>(record.data - entry.header) << 32 | record.key_size;
  }
  const auto key = [](const SortEntry& entry) {
    return std::string_view(entry.header + (entry.slice >> 32), entry.slice & 0xFFFFFFFF);
  };
  const auto less = [&](const SortEntry& a, const SortEntry& b) { return order.less(key(a), key(b)); };
  merge_sort(entries, spare, less, [](const SortEntry& soon) {
    prefetch(soon.header);
    prefetch(soon.header + 40);
  });
}

}  // namespace

std::vector<Block> sort_batch(const Batch& batch, const Shuffle& shuffle, RunHome home, Workspace& workspace,
                              BatchOutcome& outcome) {
  const std::size_t records =
      std::accumulate(batch.partition_records.begin(), batch.partition_records.end(), std::size_t{0});
  SortEntry* const spare = reinterpret_cast<SortEntry*>(batch.memory.end()) - records;
  SortEntry* const entries = spare - records;
  list_entries(batch, entries);

  const bool combines = shuffle.make_combiner && batch.combiner_runs != CombinerRuns::never;
  const std::size_t expected_bytes = combines ? 0 : batch.size - records * sizeof(std::uint32_t);
  RunWriter run(
      workspace,
      {batch.block_bytes, expected_bytes, shuffle.partitioning == Partitioning::by_key ? nullptr : &shuffle, home},
      outcome.tally);
  const KeyOrder order = shuffle.order;
  const auto for_each_partition = [&](auto write) {
    SortEntry* next = entries;
    for (std::uint32_t partition = 0; partition < batch.partition_records.size(); ++partition) {
      const std::span<SortEntry> sorted(next, batch.partition_records[partition]);
      if (sorted.empty()) continue;
      next += sorted.size();
      try {
        sort_entries(sorted, spare, order);
      } catch (...) {
        throw RelayedFailure(current_failure([] { return "comparing keys"; }));
      }
      run.start_partition(partition);
      write(partition, sorted);
    }
  };

  const auto copy = [&run](std::span<const SortEntry> sorted) {
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      prefetch_ahead(sorted, i);
      run.copy(sorted[i].header, read_record(sorted[i].header).end());
    }
  };

  if (combines) {
    Scope scope(batch.run.attempt, batch.stage_tasks, workspace.job, workspace.pulse);
    try {
      // The last pass writes straight to the run, if it keeps the order.
      const std::unique_ptr<SortedReader> last =
          shuffle.combiner_reorders ? nullptr : shuffle.make_combiner(scope, run);
      const int passes = (batch.combiner_runs == CombinerRuns::twice ? 2 : 1) - (last ? 1 : 0);
      if (last) last->open();
      for_each_partition([&](std::uint32_t /*partition*/, std::span<const SortEntry> sorted) {
        std::vector<SortEntry> combined;
        std::deque<MemorySink> combined_records;
        for (int pass = 0; pass < passes && !sorted.empty(); ++pass) {
          sorted = combined = combine_into(combined_records.emplace_back(workspace.pool), sorted, shuffle, scope);
          if (!last && !sorted.empty()) sort_entries(combined, std::vector<SortEntry>(sorted.size()).data(), order);
        }
        last ? read_all(*last, sorted) : copy(sorted);
      });
      if (last) last->close();
    } catch (...) {
      throw RelayedFailure(
          current_failure([&] { return scope.failed_at.empty() ? "combiner" : "combiner, " + scope.failed_at; }));
    }
    scope.counters.add_to(outcome.counters);
    outcome.tally[Builtin::COMBINE_INPUT_RECORDS] += records;
    outcome.tally[Builtin::COMBINE_OUTPUT_RECORDS] += run.records();
  } else {
    HotKeySampler keys(shuffle, records);
    for_each_partition([&](std::uint32_t partition, std::span<const SortEntry> sorted) {
      keys.sample(partition, sorted);
      copy(sorted);
    });
    outcome.hot_keys = keys.hottest();
  }

  std::vector<Block> blocks = run.finish();
  for (const Block& block : blocks) outcome.tally[Builtin::MAP_OUTPUT_MATERIALIZED_BYTES] += block.stored_size();
  outcome.summary = run.summary();
  return blocks;
}

}  // namespace mr::detail
