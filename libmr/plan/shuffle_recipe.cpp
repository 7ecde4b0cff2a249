#include <fmt/core.h>
#include <mr/detail/hash.hpp>
#include <mr/detail/shuffle_recipe.hpp>
#include <mr/error.hpp>
#include <mr/options.hpp>

#include <algorithm>

namespace mr::detail {
namespace {

KeyPartitioner hash_of_prefix(PrefixSize prefix) {
  if (prefix == nullptr) return {};
  return [prefix](std::string_view key, std::uint32_t partitions) {
    return hash_partition(key.substr(0, prefix(key)), partitions);
  };
}

KeyPartitioner between_points(std::vector<std::string> points, const KeyOrder& order) {
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (order.before(points[i - 1], points[i])) continue;
    throw UsageError(fmt::format("split point {} does not come after the one before it.", i + 1));
  }
  return [shared = std::make_shared<const std::vector<std::string>>(std::move(points)), order](
             std::string_view key, std::uint32_t /*partitions*/) {
    // A group that a point falls into goes whole to the part after it.
    const auto passed = [&](const std::string& point) {
      return !order.before(key, point) || (!order.is_plain() && order.in_one_group(key, point));
    };
    return static_cast<std::uint32_t>(std::partition_point(shared->begin(), shared->end(), passed) - shared->begin());
  };
}

}  // namespace

void ShuffleRecipe::choose(Choice choice) {
  if (!std::holds_alternative<std::monostate>(choice_))
    throw UsageError("a shuffle takes one partition_by() or total_order().");
  choice_ = std::move(choice);
}

void ShuffleRecipe::group_by_fields(std::size_t count, PrefixSize prefix) {
  // With all fields, groups are equal keys even if a comparator calls others a tie.
  group_by_test(prefix == nullptr ? KeyTest(std::equal_to<>{}) : KeyTest());
  shuffle.order.group_prefix = prefix;
  group_fields_ = count;
}

void ShuffleRecipe::group_by_test(KeyTest same) {
  if (group_fields_ || shuffle.order.same_group) throw UsageError("a shuffle takes one group_by().");
  shuffle.order.same_group = std::move(same);
}

void ShuffleRecipe::sort_values_after(PrefixSize key_size) {
  if (!shuffle.order.is_plain() || shuffle.make_combiner) {
    throw UsageError("sort_values() sets the order and the grouping itself, and takes no combiner.");
  }
  shuffle.order.group_prefix = key_size;
  sorts_values_ = true;
}

void ShuffleRecipe::fold_in_table() {
  if (shuffle.make_combiner)
    throw UsageError("combine() goes with reduce(); the other reducers combine by themselves.");
  // A table would lose the upstream order of keys that a comparator calls a tie.
  shuffle.has_table = !shuffle.order.less;
}

Shuffle ShuffleRecipe::finish() const {
  Shuffle result = shuffle;
  const KeyOrder& order = result.order;
  if (const auto* fields = std::get_if<ByFields>(&choice_)) {
    if (group_fields_ && fields->count > *group_fields_) {
      throw UsageError("partitioning by more fields than make a group would split groups over reducers.");
    }
    result.partitioner = hash_of_prefix(fields->prefix != nullptr ? fields->prefix : order.group_prefix);
  } else if (const auto* points = std::get_if<ByPoints>(&choice_)) {
    const std::uint32_t parts = checked_partition_count(points->alone.size() + 1);
    if (result.partitions.value_or(parts) != parts) {
      throw UsageError(
          fmt::format("{} split points make {} partitions, not {}.", parts - 1, parts, *result.partitions));
    }
    result.partitions = parts;
    result.partitioner = between_points(sorts_values_ ? points->leading : points->alone, order);
  } else if (!std::holds_alternative<ByRow>(choice_)) {
    // No hash can know which keys a user's function puts in one group, but they are neighbours in the order.
    const bool hashable = order.is_plain() || group_fields_ || sorts_values_;
    if (std::holds_alternative<ByRank>(choice_) || !hashable) result.partitioning = Partitioning::by_rank_of_groups;
    if (result.partitioning == Partitioning::by_key) result.partitioner = hash_of_prefix(order.group_prefix);
  }
  return result;
}

std::uint32_t checked_partition_count(std::size_t count) {
  if (count >= 1 && count <= Options::kMaxReducers) return static_cast<std::uint32_t>(count);
  throw UsageError(fmt::format("a shuffle has 1 to {} partitions, not {}.", Options::kMaxReducers, count));
}

void fail_partition_out_of_range(std::int64_t partition, std::uint32_t partitions) {
  throw Error(
      fmt::format("the partitioner returned {}, and the partitions go from 0 to {}.\nUse its last parameter, or fix "
                  "their number with partitions().",
                  partition, partitions - 1));
}

}  // namespace mr::detail
