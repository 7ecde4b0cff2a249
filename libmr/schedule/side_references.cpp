#include "schedule/side_references.hpp"

namespace mr::detail {

std::vector<std::string> SideReferences::start(const AttemptId& attempt, WorkerId worker,
                                               const std::vector<std::string>& contents) {
  held_.emplace(attempt, Held{worker, contents});
  std::vector<std::string> first_uses;
  for (const std::string& content : contents) {
    Use& use = uses_[content];
    use.most_attempts = std::max(use.most_attempts, ++use.attempts);
    if (++counts_[{worker, content}] != 1) continue;
    ++use.workers;
    first_uses.push_back(content);
  }
  return first_uses;
}

std::vector<std::string> SideReferences::end(const AttemptId& attempt) {
  std::vector<std::string> last_uses;
  const auto held = held_.extract(attempt);
  if (held.empty()) return last_uses;
  for (const std::string& content : held.mapped().contents) {
    const auto count = counts_.find({held.mapped().worker, content});
    --uses_[content].attempts;
    if (--count->second != 0) continue;
    --uses_[content].workers;
    counts_.erase(count);
    last_uses.push_back(content);
  }
  return last_uses;
}

std::vector<std::pair<AttemptId, WorkerId>> SideReferences::holders() const {
  std::vector<std::pair<AttemptId, WorkerId>> all;
  all.reserve(held_.size());
  for (const auto& [attempt, held] : held_) all.emplace_back(attempt, held.worker);
  return all;
}

}  // namespace mr::detail
