#include "counters/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "counters/builtin_groups.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kShownPerGroup = 20;
constexpr std::size_t kShownGroups = 20;

/// Names come from data, so control characters are escaped.
std::string shown(const DisplayNames& display_names, const std::string& group, const std::string& name,
                  std::string_view fallback) {
  const auto display = display_names.find({group, name});
  const std::string escaped = fmt::format("{:?}", display == display_names.end() ? fallback : display->second);
  return escaped.substr(1, escaped.size() - 2);
}

std::string counter_line(std::string_view name, std::int64_t value) {
  return fmt::format("    {:<30} {:>15}\n", name, value);
}

}  // namespace

std::string format_counters(const Counters& counters, const DisplayNames& display_names) {
  Counters::Groups groups = counters.groups();
  std::string text;
  for (const BuiltinGroup& builtin : kBuiltinGroups) {
    const auto group = groups.extract(std::string(builtin.name));
    if (group.empty()) continue;
    std::string lines;
    for (const auto& [name, value] : group.mapped()) {
      if (value != 0) lines += counter_line(shown({}, {}, {}, name), value);
    }
    if (!lines.empty()) text += fmt::format("  {}\n{}", builtin.display_name, lines);
  }
  std::size_t groups_left = kShownGroups;
  std::size_t hidden = 0;
  for (const auto& [group, values] : groups) {
    const std::size_t count = groups_left == 0 ? 0 : std::min(values.size(), kShownPerGroup);
    hidden += values.size() - count;
    if (count == 0) continue;
    --groups_left;
    text += fmt::format("  {}\n", shown(display_names, group, "", group));
    auto counter = values.begin();
    for (std::size_t i = 0; i < count; ++i, ++counter) {
      text += counter_line(shown(display_names, group, counter->first, counter->first), counter->second);
    }
  }
  if (hidden != 0) text += fmt::format("  ... and {} more; --counters FILE writes them all\n", hidden);
  return text;
}

}  // namespace mr::detail
