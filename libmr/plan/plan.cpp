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
