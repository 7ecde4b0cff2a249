#include "storage/glob.hpp"

#include <fnmatch.h>

namespace mr::detail {
namespace {

/// "a{b,c}" gives "ab" and "ac".
// NOLINTNEXTLINE(misc-no-recursion): once for each pair of braces
std::vector<std::string> without_braces(const std::string& pattern) {
  std::vector<std::size_t> marks;
  int depth = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    at += c == '\\' ? 1 : 0;
    depth += c == '{' ? 1 : 0;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(at);
    if (c != '}' || depth == 0 || --depth != 0) continue;
    std::vector<std::string> patterns;
    for (std::size_t i = 1; i < marks.size(); ++i) {
      const std::string choice = pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1);
      std::ranges::move(without_braces(pattern.substr(0, marks[0]) + choice + pattern.substr(at + 1)),
                        std::back_inserter(patterns));
    }
    return patterns;
  }
  return {pattern};
}

/// `directory` is empty, or ends with a slash.
// NOLINTNEXTLINE(misc-no-recursion): once for each name in the pattern
void match_within(const Store& store, const std::string& directory, const std::string& pattern,
                  const VisitEntry& visit) {
  const std::size_t slash = pattern.find('/');
  const std::string name = pattern.substr(0, slash);
  const bool has_slash = slash != std::string::npos;
  const bool is_last = pattern.find_first_not_of('/', slash) == std::string::npos;
  if (!has_wildcards(name)) {
    if (!is_last) return match_within(store, directory + name + "/", pattern.substr(slash + 1), visit);
    if (is_in_s3(directory)) store.settle(directory);
    const std::optional<StoreEntry> entry = is_hidden(name) ? std::nullopt : store.find(directory + pattern);
    if (entry) visit(*entry);
    return;
  }
  if (is_last) return store.list(directory, {name, has_slash, /*takes_hidden=*/false}, visit);
  PagedList<std::string> folders;
  store.list(directory, {name, true, true}, [&](const StoreEntry& entry) { folders.push_back(entry.path); });
  for (const std::string& folder : folders) match_within(store, folder + "/", pattern.substr(slash + 1), visit);
}

}  // namespace

void for_each_match(const std::string& pattern, const VisitEntry& visit) {
  for (const std::string& one : without_braces(pattern)) {
    const std::size_t root = is_in_s3(one) ? one.find('/', std::string_view("s3://").size()) + 1 : 0;
    if (root != 0 || !is_in_s3(one)) match_within(store_of(one), one.substr(0, root), one.substr(root), visit);
  }
}

bool NameFilter::takes(const std::string& name) const {
  return (takes_hidden || !is_hidden(name)) &&
         (pattern == "*" ? !name.starts_with('.') : fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0);
}

}  // namespace mr::detail
