#pragma once

#include <mr/counters.hpp>

namespace mr::detail {

/// By group and counter name; a group's own is under the empty name.
using DisplayNames = std::map<std::pair<std::string, std::string>, std::string>;

/// The counters as lines for a terminal: the built-in ones that are not zero, then the start of each user group.
std::string format_counters(const Counters& counters, const DisplayNames& display_names);

}  // namespace mr::detail
