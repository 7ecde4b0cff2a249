#include "formats/split.hpp"

#include <algorithm>

namespace mr::detail {
namespace {

constexpr std::uint64_t kSmallestSplit = 256 << 10;
/// Large splits let aggregation tables see many repeats; the limit bounds the work that a failure loses.
constexpr std::uint64_t kLargestSplit = 512 << 20;
/// Opening a file takes about as long as working through this much text.
constexpr std::uint64_t kOpenCost = 4 << 10;

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

std::uint64_t estimated_bytes(const InputFile& file) {
  constexpr std::uint64_t kUsualRatio = 4;
  if (file.is_stream) return kLargestSplit;
  return file.version.size * (file.compression == Compression::none ? 1 : kUsualRatio);
}

}  // namespace

std::uint64_t estimated_bytes(const std::vector<InputFile>& files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += estimated_bytes(file);
  return total;
}

std::vector<Split> make_splits(const std::vector<InputFile>& files, std::uint32_t slots,
                               std::optional<std::uint64_t> split_size) {
  const std::uint64_t work = estimated_bytes(files) + kOpenCost * files.size() + 1;
  const std::uint64_t tasks = slots * divide_up(work, slots * kLargestSplit);
  const std::uint64_t size = split_size.value_or(std::max(divide_up(work, tasks), kSmallestSplit));

  std::vector<Split> splits(1);
  std::uint64_t filled = 0;
  const auto add = [&](Segment segment, std::uint64_t cost) {
    if (filled >= size) {
      splits.emplace_back();
      filled = 0;
    }
    splits.back().push_back(std::move(segment));
    filled += cost;
  };
  for (const InputFile& file : files) {
    const auto room = [&] { return filled < size ? size - filled : size; };
    std::uint64_t start = 0;
    for (std::uint64_t length = room(); file.splittable() && file.version.size - start > length; length = room()) {
      add({file, start, start + length}, length);
      start += length;
    }
    const std::uint64_t cost = estimated_bytes(file) - start + kOpenCost;
    // A whole file goes to the next split if most of it would stick out of this one.
    if (!file.splittable() && filled != 0 && cost / 2 > room()) filled = size;
    add({file, start}, cost);
  }
  return splits;
}

}  // namespace mr::detail
