#include "formats/split.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/line_reader.hpp"
#include "formats/lone_task.hpp"
#include "task/failure.hpp"

namespace mr::detail {
namespace {

constexpr std::uint64_t kSmallestSplit = 256 << 10;
/// Large splits let aggregation tables see many repeats; the limit bounds the work that a failure loses.
constexpr std::uint64_t kLargestSplit = 512 << 20;
/// Opening a file takes about as long as working through this much text.
constexpr std::uint64_t kOpenCost = 4 << 10;

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

constexpr std::uint64_t kMostTasks = 1'000'000;
/// A task has the names of its files in memory, several times over.
constexpr std::size_t kMostBytesToDescribeASplit = 256 << 10;

/// Refuses a size that is far too small before any split is made.
void check_split_size(const InputList& files, std::uint64_t size) {
  std::uint64_t bytes = 0;
  for (const InputFile& file : files) bytes += file.splittable() ? file.version.size : 0;
  check_task_count(bytes / size - bytes / size / 10, size);
}

void add_split(SplitList& splits, const Split& split, std::optional<std::uint64_t> split_size) {
  check_task_count(splits.size() + 1, split_size);
  splits.push_back(split);
}

}  // namespace

void check_task_count(std::uint64_t tasks, std::optional<std::uint64_t> split_size) {
  if (tasks <= kMostTasks) return;
  throw UsageError(split_size ? fmt::format("splits of {} bytes would make over a million tasks.\nRaise --split-size, "
                                            "which takes sizes such as 128M.",
                                            *split_size)
                              : "the input would make over a million tasks.\nGive each task more lines or more files.");
}

std::uint64_t estimated_bytes(const InputFile& file) {
  constexpr std::uint64_t kUsualRatio = 4;
  if (file.is_stream) return kLargestSplit;
  if (file.content_size != 0) return file.content_size;
  return file.version.size * (file.compression == Compression::none ? 1 : kUsualRatio);
}

std::uint64_t estimated_bytes(const InputList& files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += estimated_bytes(file);
  return total;
}

SplitList make_splits(const InputList& files, std::uint32_t slots, std::optional<std::uint64_t> split_size) {
  const std::uint64_t work = estimated_bytes(files) + kOpenCost * files.size() + 1;
  const std::uint64_t tasks = slots * divide_up(work, slots * kLargestSplit);
  const std::uint64_t size = split_size.value_or(std::max(divide_up(work, tasks), kSmallestSplit));

  if (split_size) check_split_size(files, size);
  SplitList splits;
  Split open;
  std::uint64_t filled = 0;
  std::size_t described = 0;
  const auto add = [&](Segment segment, std::uint64_t cost) {
    if (filled >= size || described >= kMostBytesToDescribeASplit) {
      add_split(splits, std::exchange(open, {}), split_size);
      filled = described = 0;
    }
    described += sizeof segment + 2 * segment.file.path.size();
    open.push_back(std::move(segment));
    filled += cost;
  };
  for (const InputFile& file : files) {
    const auto room = [&] { return filled < size ? size - filled : size; };
    std::uint64_t start = 0;
    for (std::uint64_t length = room(); file.splittable() && file.version.size - start > length; length = room()) {
      add({file, start, start + length}, length);
      start += length;
    }
    // Each task of a compressed file has to decompress all that lies before its share, and has a second thread for
    // that.
    constexpr std::uint64_t kMostShares = 8;
    const std::uint64_t shares = std::min({file.content_size / size, std::uint64_t{slots / 2}, kMostShares});
    for (std::uint64_t share = 1; share < shares; ++share) {
      filled = filled == 0 ? 0 : size;
      const std::uint64_t end = file.content_size / shares * share;
      add({file, std::exchange(start, end), end}, size);
    }
    const std::uint64_t cost = estimated_bytes(file) - start + kOpenCost;
    // A whole file goes to the next split if most of it would stick out of this one.
    if (!file.splittable() && filled != 0 && cost / 2 > room()) filled = size;
    add({file, start}, cost);
  }
  add_split(splits, open, split_size);
  return splits;
}

SplitList split_as_hadoop(const InputList& files, const HadoopSplits& rule, std::optional<std::uint64_t> split_size) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += file.version.size;
  const std::uint64_t share = std::min(total / std::max<std::uint64_t>(rule.tasks, 1), rule.block_size);
  const std::uint64_t size = split_size.value_or(std::max({rule.min_size, share, std::uint64_t{1}}));
  check_split_size(files, size);
  SplitList splits;
  for (const InputFile& file : files) {
    std::uint64_t start = 0;
    for (; file.splittable() && file.version.size - start > size + size / 10; start += size)
      add_split(splits, {{file, start, start + size}}, size);
    add_split(splits, {{file, start}}, split_size);
  }
  if (rule.largest_first)
    splits.sort([](const Split& a, const Split& b) { return a.front().length() > b.front().length(); });
  splits.grow_to(1);
  return splits;
}

SplitList split_by_lines(const InputList& files, std::uint64_t count) {
  if (count == 0) throw UsageError("a task has at least 1 line.");
  LoneTask task;
  SplitList splits;
  for (InputFile file : files) {
    if (file.is_stream) throw UsageError(file.name + ": a pipe cannot be shared out by its lines.\nSave it as a file.");
    file.compression = StoredBytes(file, task.pulse).sniff_codec(file.compression);
    const Split whole{{file}};
    LineReader reader(whole, task, task.pulse);
    std::uint64_t lines = 0;
    Split open = whole;
    try {
      while (const std::size_t batch = reader.next_batch().size()) {
        for (std::size_t row = 0; row < batch; ++row) {
          // No segment can end between an empty first line and the second, so that one is not counted.
          if (reader.offset(row) == 1 || lines++ % count != 0 || lines == 1) continue;
          open.front().end = reader.offset(row) - 1;
          add_split(splits, open, {});
          open.front().start = std::exchange(open.front().end, Segment::kToTheEnd);
        }
      }
      if (lines != 0) add_split(splits, open, {});
    } catch (...) {
      throw RelayedFailure(current_failure([&] { return file.name; }));
    }
  }
  splits.grow_to(1);
  return splits;
}

void estimate_content_size(InputFile& file) try {
  constexpr std::uint64_t kLeastToShare = 4 << 20;
  constexpr std::uint64_t kSample = 1 << 20;
  // With bzip2 and xz, nearly all of the time would go into decompressing the same bytes.
  if (file.is_stream || file.compression == Compression::none || file.compression == Compression::bzip2 ||
      file.compression == Compression::xz || !file.encoding.empty() || file.version.size < kLeastToShare)
    return;
  Pulse pulse;
  StoredBytes stored(file, pulse);
  std::atomic<std::size_t> window = 0;
  const std::unique_ptr<ByteReader> content = decompressed(stored, file.compression, window);
  std::string buffer(64 << 10, '\0');
  std::uint64_t size = 0;
  std::uint64_t sampled = 0;
  // Input is taken in large steps, so the count is right just before the next.
  for (std::size_t count = 1; count != 0 && stored.offset < kSample && size < 64 * kSample; size += count) {
    sampled = stored.offset;
    count = content->read(buffer);
    // Each task would need a window of its own.
    if (window > 4 * kSample) return;
  }
  file.content_size = static_cast<std::uint64_t>(static_cast<double>(file.version.size) * static_cast<double>(size) /
                                                 static_cast<double>(std::max<std::uint64_t>(sampled, 1)));
} catch (const Error&) {
  // The task that reads it will say where it is damaged.
}

}  // namespace mr::detail
