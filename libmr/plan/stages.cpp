#include "plan/stages.hpp"

#include <mr/detail/encoding.hpp>
#include <mr/detail/hash.hpp>
#include <mr/error.hpp>

#include <algorithm>
#include <set>

namespace mr::detail {
namespace {

/// By NodeId: whether the node's rows reach an output or a handle.
std::vector<bool> live_nodes(const Plan& plan) {
  std::vector<bool> live(plan.nodes.size());
  std::vector<bool> read(plan.shuffles.size());
  for (std::size_t id = plan.nodes.size(); id-- > 0;) {
    const Node& node = plan.nodes[id];
    if (const auto* chain = std::get_if<Chain>(&node.work)) {
      if (chain->output || (chain->shuffle && (read[*chain->shuffle] || plan.shuffles[*chain->shuffle].kept)))
        live[id] = true;
      for (const NodeId input : chain->inputs) live[input] = live[input] || live[id];
    }
    for (const ShuffleId shuffle : node.reads) read[shuffle] = read[shuffle] || live[id];
  }
  return live;
}

Stage stage_of(const Plan& plan, const std::vector<bool>& live, NodeId source, const Broadcasts& broadcasts) {
  Stage stage{plan.nodes[source].name, {source}, plan.nodes[source].reads, {}, {}};
  const auto has = [](const auto& all, std::uint32_t one) {
    return std::find(all.begin(), all.end(), one) != all.end();
  };
  for (NodeId id = source + 1; id < plan.nodes.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = plan.nodes[id];
    if (const auto* chain = std::get_if<Chain>(&node.work)) {
      if (std::none_of(chain->inputs.begin(), chain->inputs.end(),
                       [&](NodeId input) { return has(stage.nodes, input); }))
        continue;
      if (chain->shuffle) stage.shuffles.push_back(*chain->shuffle);
      if (chain->output) stage.outputs.push_back(*chain->output);
      stage.name = join_names({stage.name, node.name});
    } else {
      if (!broadcasts.contains(id) || !has(stage.shuffles, node.reads[1 - broadcasts.at(id)])) continue;
      stage.probes.push_back(id);
    }
    stage.nodes.push_back(id);
  }
  return stage;
}

bool can_all_run(const Plan& plan, std::vector<Stage> stages, const Broadcasts& broadcasts) {
  while (!stages.empty()) {
    std::set<ShuffleId> incomplete;
    for (const Stage& stage : stages) incomplete.insert(stage.shuffles.begin(), stage.shuffles.end());
    const auto is_ready = [&](const Stage& stage) {
      const std::vector<ShuffleId> needs = needs_of(stage, plan, broadcasts);
      return std::none_of(needs.begin(), needs.end(), [&](ShuffleId shuffle) { return incomplete.contains(shuffle); });
    };
    if (std::erase_if(stages, is_ready) == 0) return false;
  }
  return true;
}

/// By ShuffleId: the input of all the sources that lead to it.
std::vector<std::uint64_t> upstream_bytes(const Plan& plan, const std::map<NodeId, std::uint64_t>& source_bytes) {
  std::vector<std::uint64_t> of_shuffle(plan.shuffles.size());
  std::vector<std::uint64_t> of_node(plan.nodes.size());
  for (ShuffleId id = 0; id < plan.shuffles.size(); ++id)
    of_shuffle[id] = plan.shuffles[id].earlier ? plan.shuffles[id].earlier->size.bytes : 0;
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    of_node[id] = source_bytes.contains(id) ? source_bytes.at(id) : 0;
    for (const ShuffleId shuffle : plan.nodes[id].reads) of_node[id] += of_shuffle[shuffle];
    if (const auto* chain = std::get_if<Chain>(&plan.nodes[id].work)) {
      for (const NodeId input : chain->inputs) of_node[id] += of_node[input];
      if (chain->shuffle) of_shuffle[*chain->shuffle] = of_node[id];
    }
  }
  return of_shuffle;
}

}  // namespace

std::vector<NodeId> live_sources(const Plan& plan) {
  const std::vector<bool> live = live_nodes(plan);
  std::vector<NodeId> sources;
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    if (live[id] && !std::holds_alternative<Chain>(plan.nodes[id].work)) sources.push_back(id);
  }
  if (sources.empty())
    throw Error("the job writes nothing.\nEnd its pipeline with write_text(job.output()) or collect().");
  return sources;
}

std::vector<Stage> stages_of(const Plan& plan, const std::vector<NodeId>& sources, const Broadcasts& broadcasts) {
  const std::vector<bool> live = live_nodes(plan);
  std::vector<Stage> stages;
  stages.reserve(sources.size());
  for (const NodeId source : sources) stages.push_back(stage_of(plan, live, source, broadcasts));
  return stages;
}

std::vector<ShuffleId> needs_of(const Stage& stage, const Plan& plan, const Broadcasts& broadcasts) {
  std::vector<ShuffleId> needs = stage.reads;
  for (const NodeId join : stage.probes) needs.push_back(plan.nodes[join].reads[broadcasts.at(join)]);
  return needs;
}

Broadcasts broadcast_candidates(const Plan& plan, const std::map<NodeId, std::uint64_t>& source_bytes,
                                std::optional<JoinStrategy> forced) {
  const std::vector<std::uint64_t> bytes = upstream_bytes(plan, source_bytes);
  const std::vector<NodeId> sources = live_sources(plan);
  Broadcasts candidates;
  for (const NodeId id : sources) {
    const auto* join = std::get_if<JoinSource>(&plan.nodes[id].work);
    if (join == nullptr || forced.value_or(join->strategy) == JoinStrategy::shuffle) continue;
    const std::vector<ShuffleId>& sides = plan.nodes[id].reads;
    // A cached side is already sorted, so merging costs less than a table does.
    if (plan.shuffles[sides[kLeft]].earlier || plan.shuffles[sides[kRight]].earlier) continue;
    const std::size_t smaller = bytes[sides[kLeft]] < bytes[sides[kRight]] ? kLeft : kRight;
    for (const std::size_t side : {smaller, 1 - smaller}) {
      // A table does not pay for a side that is far larger than the one looked up in it.
      const bool is_asked_for = forced.value_or(join->strategy) == JoinStrategy::broadcast;
      if (!join->rules.may_broadcast(side) ||
          (!is_asked_for && bytes[sides[side]] / 4 > bytes[sides[1 - side]] + (1 << 20)))
        continue;
      candidates[id] = side;
      if (can_all_run(plan, stages_of(plan, sources, candidates), candidates)) break;
      candidates.erase(id);
    }
  }
  return candidates;
}

std::uint64_t fingerprint(const Plan& plan) {
  std::string bytes;
  const auto add = [&bytes](const auto&... parts) {
    bytes += encode_to_string<Role::value>(std::tuple(parts..., true));
  };
  for (const Node& node : plan.nodes) {
    add(node.name, node.signature, node.reads);
    if (const auto* source = std::get_if<FileSource>(&node.work)) add(source->files.input.patterns);
    if (const auto* rows = std::get_if<MemorySource>(&node.work)) add(rows->rows, rows->bytes);
    if (const auto* chain = std::get_if<Chain>(&node.work)) add(chain->inputs, chain->shuffle, chain->output);
  }
  for (const Shuffle& shuffle : plan.shuffles) {
    add(shuffle.partitioning, shuffle.partitions, shuffle.partitioner != nullptr, shuffle.order.is_plain(),
        shuffle.make_combiner != nullptr);
  }
  add(plan.outputs, plan.side_files);
  return hash_bytes(bytes);
}

std::vector<FileList> file_lists_of(const Node& node) {
  if (const auto* source = std::get_if<FileSource>(&node.work)) return {source->files};
  std::vector<FileList> lists;
  const std::function<void(const MergeTree&)> add = [&](const MergeTree& tree) {
    if (tree.kind == MergeTree::Kind::files) lists.push_back(tree.files);
    std::ranges::for_each(tree.sources, add);
  };
  if (const auto* merge = std::get_if<MergeSource>(&node.work)) add(merge->tree);
  return lists;
}

}  // namespace mr::detail
