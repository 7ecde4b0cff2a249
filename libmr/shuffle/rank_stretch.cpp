#include "shuffle/rank_stretch.hpp"

#include <algorithm>

namespace mr::detail {
namespace {

class Stretch final : public RecordStream {
 public:
  Stretch(std::unique_ptr<RecordStream> merged, const RankRange& range, const Shuffle& shuffle, std::uint64_t& digest)
      : merged_(std::move(merged)),
        order_(shuffle.order),
        whole_groups_(shuffle.partitioning == Partitioning::by_rank_of_groups),
        skip_(range.skip),
        left_(range.count),
        digest_(shuffle.needs_digest() ? &digest : nullptr) {}

  std::size_t fill(std::span<SortedRecord> batch) override {
    const std::span<const SortedRecord> records = next(batch);
    for (std::size_t i = 0; digest_ != nullptr && i < records.size(); ++i) *digest_ += digest_of(records[i]);
    if (records.data() != batch.data()) std::copy(records.begin(), records.end(), batch.begin());
    return records.size();
  }

 private:
  using Records = std::span<const SortedRecord>;

  Records next(std::span<SortedRecord> batch) {
    while (skip_ != 0) take(batch, skip_);
    // The rest of the group that straddles the start belongs to an earlier task.
    while (group_at_cut_ && left_ != 0) {
      const std::string key = *std::exchange(group_at_cut_, {});
      const Records records = take(batch, left_);
      const std::size_t theirs = members_of(key, records);
      if (theirs != records.size()) return records.subspan(theirs);
      group_at_cut_ = left_ != 0 ? std::optional(key) : std::nullopt;
    }
    if (left_ != 0) return take(batch, left_);
    if (!group_at_cut_) return {};
    // And the rest of the one that straddles the end belongs to this one.
    const Records records = batch.first(merged_->fill(batch));
    const std::size_t ours = members_of(*group_at_cut_, records);
    if (ours != records.size()) group_at_cut_.reset();
    return records.first(ours);
  }

  /// Takes some of the `wanted` records that lie before a cut.
  Records take(std::span<SortedRecord> batch, std::uint64_t& wanted) {
    const Records records = batch.first(merged_->fill(batch.first(std::min(batch.size(), wanted))));
    if (records.empty()) throw PlacedError("the shuffle holds fewer records than its mappers reported.");
    wanted -= records.size();
    if (wanted == 0 && whole_groups_) group_at_cut_ = records.back().key();
    return records;
  }

  [[nodiscard]] std::size_t members_of(std::string_view key, Records records) const {
    std::size_t count = 0;
    while (count < records.size() && order_.in_one_group(key, records[count].key())) ++count;
    return count;
  }

  std::unique_ptr<RecordStream> merged_;
  KeyOrder order_;
  bool whole_groups_;
  std::uint64_t skip_;
  std::uint64_t left_;
  std::uint64_t* digest_;
  std::optional<std::string> group_at_cut_;  ///< The key before the cut just passed, while its group may go on.
};

}  // namespace

std::unique_ptr<RecordStream> rank_stretch(std::unique_ptr<RecordStream> merged, const RankRange& range,
                                           const Shuffle& shuffle, std::uint64_t& digest) {
  return std::make_unique<Stretch>(std::move(merged), range, shuffle, digest);
}

}  // namespace mr::detail
