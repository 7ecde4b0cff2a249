#include "schedule/side_references.hpp"

namespace mr::detail {

std::vector<SideReferences::Copy> SideReferences::start(const AttemptId& attempt, HostId host,
                                                        const std::vector<std::string>& contents) {
  std::vector<Copy> first_uses;
  for (const std::string& content : contents) {
    const Copy& copy = held_[attempt].emplace_back(host, content);
    if (++counts_[copy] == 1) first_uses.push_back(copy);
  }
  return first_uses;
}

std::vector<SideReferences::Copy> SideReferences::end(const AttemptId& attempt) {
  std::vector<Copy> last_uses;
  for (const Copy& copy : held_[attempt]) {
    if (--counts_[copy] != 0) continue;
    counts_.erase(copy);
    last_uses.push_back(copy);
  }
  held_.erase(attempt);
  return last_uses;
}

}  // namespace mr::detail
