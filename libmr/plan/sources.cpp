#include "plan/sources.hpp"

#include <fmt/format.h>

#include "formats/split.hpp"
#include "join/merged_parts.hpp"

namespace mr::detail {

Sources::Sources(const Plan& plan) {
  for (const NodeId id : live_sources(plan)) {
    const Node& node = plan.nodes[id];
    std::vector<std::vector<std::string>> inputs;
    if (const auto* text = std::get_if<TextSource>(&node.work)) inputs = {text->patterns};
    if (const auto* merge = std::get_if<MergeSource>(&node.work)) inputs = patterns_of(merge->tree);
    if (const auto* rows = std::get_if<MemorySource>(&node.work)) bytes[id] = rows->bytes;
    for (const std::vector<std::string>& patterns : inputs) {
      lists[id].push_back(files.size());
      bytes[id] += estimated_bytes(files.emplace_back(list_input(patterns)));
      const std::size_t parts = files[lists[id].front()].size();
      if (files.back().size() == parts) continue;
      throw Error(
          fmt::format("{}: this has {} parts and {} has {}, so they cannot be merged.\nWrite both with the same "
                      "--reducers, or use join().",
                      fmt::join(patterns, ","), files.back().size(), fmt::join(inputs.front(), ","), parts));
    }
  }
}

}  // namespace mr::detail
