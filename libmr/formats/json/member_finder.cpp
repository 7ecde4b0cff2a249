#include "formats/json/member_finder.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <mr/detail/parse.hpp>

namespace mr::detail {
namespace {

std::vector<std::string> steps_of(const std::string& name) {
  if (!name.starts_with('/')) return {name};
  std::vector<std::string> steps;
  for (std::string& step : boost::split(steps, std::string_view(name).substr(1), boost::is_any_of("/"))) {
    boost::replace_all(step, "~1", "/");
    boost::replace_all(step, "~0", "~");
  }
  return steps;
}

}  // namespace

MemberFinder::MemberFinder(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::vector<std::string> steps = steps_of(name);
    auto key = std::ranges::find(keys_, steps.front(), &Key::name);
    if (key == keys_.end()) key = keys_.insert(key, {steps.front()});
    steps.erase(steps.begin());
    paths_.push_back({static_cast<std::size_t>(key - keys_.begin()), std::move(steps)});
  }
  for (Key& key : keys_) {
    key.name.reserve(key.name.size() + sizeof(std::uint64_t));
    may_be_wanted_.set(sketch_of(key.name));
  }
}

bool MemberFinder::may_enter_arrays() const {
  return std::ranges::any_of(paths_, [](const Path& path) {
    return std::ranges::any_of(path.steps, [](const std::string& step) {
      std::size_t index = 0;
      return parse_with_library(step, index);
    });
  });
}

const MemberFinder::Element* MemberFinder::follow(Element from, const std::vector<std::string>& steps) const {
  for (const std::string& step : steps) {
    bool is_found = false;
    if (simdjson::dom::object object; from.get(object) == simdjson::SUCCESS) {
      for (const simdjson::dom::key_value_pair member : object) {
        if (member.key != step) continue;
        from = member.value;
        is_found = true;
      }
    } else if (std::size_t index = 0; parse_with_library(step, index)) {
      is_found = from.at(index).get(from) == simdjson::SUCCESS;
    }
    if (!is_found) return nullptr;
  }
  return &(followed_ = from);
}

}  // namespace mr::detail
