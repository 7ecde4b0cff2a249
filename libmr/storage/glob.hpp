/// A shell's patterns, with braces, in any store.
#pragma once

#include "storage/store.hpp"

namespace mr::detail {

inline bool has_wildcards(std::string_view pattern) {
  return pattern.find_first_of("*?[{\\") != std::string_view::npos;
}

/// In no order, and without those whose last name is hidden. Lists only the directories that can hold a match.
void for_each_match(const std::string& pattern, const VisitEntry& visit);

}  // namespace mr::detail
