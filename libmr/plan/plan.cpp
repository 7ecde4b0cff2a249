#include <mr/detail/plan.hpp>
#include <mr/error.hpp>
#include <mr/group.hpp>

namespace mr::detail {
namespace {

template <class T>
std::uint32_t append(std::vector<T>& all, T one) {
  all.push_back(std::move(one));
  return static_cast<std::uint32_t>(all.size() - 1);
}

}  // namespace

NodeId Plan::add(Node node) { return append(nodes, std::move(node)); }
ShuffleId Plan::add(Shuffle shuffle) { return append(shuffles, std::move(shuffle)); }
OutputId Plan::add_output(std::string directory) { return append(outputs, std::move(directory)); }

void Placement::keep_in_place(Plan& plan, Shuffle& shuffle) const {
  if (!like || (shuffle.partitions && partitions(plan) && shuffle.partitions != partitions(plan))) return;
  if (!shuffle.partitions) shuffle.partitions = partitions(plan);
  shuffle.in_place = shuffle.shares_partitions = plan.shuffles[*like].shares_partitions = true;
}

std::optional<std::uint32_t> first_set(std::initializer_list<std::optional<std::uint32_t>> values) {
  for (const std::optional<std::uint32_t> value : values) {
    if (value) return value;
  }
  return std::nullopt;
}

void check_strategy(const JoinRules& rules, JoinStrategy strategy) {
  if (strategy != JoinStrategy::broadcast || rules.may_broadcast(kLeft) || rules.may_broadcast(kRight)) return;
  throw UsageError("a full join keeps the unmatched rows of both sides, so neither can be broadcast.");
}

std::string join_names(const std::vector<std::string_view>& names) {
  std::string joined;
  for (const std::string_view name : names) {
    if (!name.empty()) (joined += joined.empty() ? "" : " > ") += name;
  }
  return joined;
}

void fail_moved_after_use() {
  throw Error(
      "a dataset is used twice, once through std::move, so its steps would run twice.\nLeave out the std::move.");
}

void fail_second_pass() {
  throw Error(
      "a group's values are streamed, and were already read to their end.\nKeep what a second pass needs during the "
      "first.");
}

}  // namespace mr::detail

mr::JoinStrategy mr::join_strategy(std::string_view name) {
  if (name == "auto") return JoinStrategy::automatic;
  if (name == "shuffle") return JoinStrategy::shuffle;
  if (name == "broadcast") return JoinStrategy::broadcast;
  throw UsageError("a join's strategy is auto, shuffle or broadcast.");
}
