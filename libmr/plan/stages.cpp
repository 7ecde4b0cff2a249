#include "plan/stages.hpp"

#include <mr/detail/encoding.hpp>
#include <mr/detail/hash.hpp>
#include <mr/error.hpp>

namespace mr::detail {
namespace {

/// By NodeId: whether the node's rows reach an output.
std::vector<bool> needed_nodes(const Plan& plan) {
  std::vector<bool> needed(plan.nodes.size());
  std::vector<bool> needed_shuffles(plan.shuffles.size());
  for (std::size_t id = plan.nodes.size(); id-- > 0;) {
    const Node& node = plan.nodes[id];
    if (const auto* chain = std::get_if<Chain>(&node.work)) {
      if (chain->output || (chain->shuffle && needed_shuffles[*chain->shuffle])) needed[id] = true;
      if (needed[id]) needed[chain->input] = true;
    } else if (const auto* source = std::get_if<ShuffleSource>(&node.work); source != nullptr && needed[id]) {
      needed_shuffles[source->shuffle] = true;
    }
  }
  return needed;
}

}  // namespace

std::vector<Stage> stages_of(const Plan& plan) {
  const std::vector<bool> needed = needed_nodes(plan);
  std::vector<Stage> stages;
  std::vector<std::size_t> stage_of(plan.nodes.size());
  for (NodeId id = 0; id < plan.nodes.size(); ++id) {
    if (!needed[id]) continue;
    const Node& node = plan.nodes[id];
    const auto* chain = std::get_if<Chain>(&node.work);
    if (chain == nullptr) stages.emplace_back();
    stage_of[id] = chain != nullptr ? stage_of[chain->input] : stages.size() - 1;
    Stage& stage = stages[stage_of[id]];
    stage.name = join_names({stage.name, node.name});
    stage.nodes.push_back(id);
    if (const auto* source = std::get_if<ShuffleSource>(&node.work)) stage.reads = source->shuffle;
    if (chain != nullptr && chain->shuffle) stage.shuffles.push_back(*chain->shuffle);
    if (chain != nullptr && chain->output) stage.outputs.push_back(*chain->output);
  }
  if (stages.empty()) throw Error("the job writes nothing.\nEnd its pipeline with write_text(job.output()).");
  return stages;
}

std::uint64_t fingerprint(const Plan& plan) {
  std::string bytes;
  const auto add = [&bytes](const auto&... parts) {
    bytes += encode_to_string<Role::value>(std::tuple(parts..., true));
  };
  for (const Node& node : plan.nodes) {
    add(node.name, node.signature);
    if (const auto* text = std::get_if<TextSource>(&node.work)) add(text->patterns);
    if (const auto* source = std::get_if<ShuffleSource>(&node.work)) add(source->shuffle);
    if (const auto* chain = std::get_if<Chain>(&node.work)) add(chain->input, chain->shuffle, chain->output);
  }
  for (const Shuffle& shuffle : plan.shuffles) {
    add(shuffle.partitioning, shuffle.partitions, shuffle.partitioner != nullptr, shuffle.order.is_plain(),
        shuffle.make_combiner != nullptr);
  }
  add(plan.outputs);
  return hash_bytes(bytes);
}

}  // namespace mr::detail
