#include "shuffle/hot_keys.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kSamplesOfBatch = 256;
constexpr std::size_t kHotKeysOfBatch = 8;
constexpr std::size_t kHotKeysKept = 16;

}  // namespace

void add_hot_keys(std::vector<HotKey>& total, const std::vector<HotKey>& more) {
  for (const HotKey& key : more) {
    const auto same = std::ranges::find_if(
        total, [&](const HotKey& other) { return other.hash == key.hash && other.partition == key.partition; });
    same == total.end() ? total.push_back(key) : static_cast<void>(same->records += key.records);
  }
  std::ranges::stable_sort(total, std::greater{}, &HotKey::records);
  total.resize(std::min(total.size(), kHotKeysKept));
}

HotKeySampler::HotKeySampler(const Shuffle& shuffle, std::size_t batch_records)
    : shuffle_(shuffle), stride_(batch_records / kSamplesOfBatch + 1) {}

std::string_view HotKeySampler::group_of(std::string_view key) const {
  return shuffle_.order.group_prefix == nullptr ? key : key.substr(0, shuffle_.order.group_prefix(key));
}

void HotKeySampler::sample(std::uint32_t partition, std::span<const SortEntry> sorted) {
  if (shuffle_.describe_key == nullptr || shuffle_.partitioning != Partitioning::by_key) return;
  for (; next_ < sorted.size(); next_ += stride_) {
    const std::string_view key = read_record(sorted[next_].header).key();
    if (streaks_.empty() || streaks_.back().partition != partition || group_of(streaks_.back().key) != group_of(key))
      streaks_.push_back({partition, key, 0});
    ++streaks_.back().samples;
  }
  next_ -= sorted.size();
}

std::vector<HotKey> HotKeySampler::hottest() {
  std::erase_if(streaks_, [](const Streak& streak) { return streak.samples < 2; });
  std::ranges::stable_sort(streaks_, std::greater{}, &Streak::samples);
  std::vector<HotKey> keys;
  for (const Streak& streak : std::span(streaks_).first(std::min(streaks_.size(), kHotKeysOfBatch))) {
    keys.push_back({hash_bytes(group_of(streak.key)), streak.partition, streak.samples * stride_,
                    shuffle_.describe_key(streak.key)});
  }
  return keys;
}

}  // namespace mr::detail
