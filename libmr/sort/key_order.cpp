#include <mr/detail/key_order.hpp>
#include <mr/error.hpp>

namespace mr::detail {

bool KeyOrder::in_one_group(std::string_view earlier, std::string_view later) const {
  if (group_prefix != nullptr) return later.starts_with(earlier.substr(0, group_prefix(earlier)));
  if (same_group) return same_group(earlier, later);
  return less ? !less(earlier, later) && !less(later, earlier) : earlier == later;
}

void KeyOrder::check_on(std::string_view key) const {
  if (less && less(key, key))
    throw Error("the sort comparator says that a key comes before itself.\nCompare with <, not with <=.");
  if (same_group && !same_group(key, key)) {
    throw Error(
        "the grouping function says that a key is not in its own group.\nIt tests two keys for equality, not for "
        "order.");
  }
}

}  // namespace mr::detail
