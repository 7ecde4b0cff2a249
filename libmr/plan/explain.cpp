#include "plan/explain.hpp"

#include <fmt/format.h>

namespace mr::detail {
namespace {

std::string name_of(const Plan& plan, ShuffleId id) {
  const Shuffle& shuffle = plan.shuffles[id];
  return fmt::format("{} {}",
                     shuffle.earlier || shuffle.kept ? "dataset"
                     : shuffle.in_place              ? "blocks"
                                                     : "shuffle",
                     id + 1);
}

std::string describe(const Shuffle& shuffle) {
  if (shuffle.kept && shuffle.kept->where == KeptShuffle::Where::driver) return "collected";
  std::string text = shuffle.kept ? "cached, " : "";
  text += shuffle.in_place                               ? "already partitioned: no shuffle"
          : shuffle.partitioning == Partitioning::by_key ? "partitioned by key"
                                                         : "in total order";
  if (shuffle.partitions) text += fmt::format(", {} partitions", *shuffle.partitions);
  if (shuffle.has_table || shuffle.make_combiner) text += ", combined";
  return text;
}

}  // namespace

std::string explain(const Plan& plan, const Broadcasts& candidates) {
  std::string text;
  const auto line = [&text](std::string_view verb, const std::string& object) {
    text += fmt::format("  {:<7}{}\n", verb, object);
  };
  int number = 0;
  for (const Stage& stage : stages_of(plan, live_sources(plan), {})) {
    text += fmt::format("stage {}: {}\n", ++number, stage.name);
    const Node& source = plan.nodes[stage.nodes.front()];
    const char* const what = std::holds_alternative<MergeSource>(source.work) ? "the parts of " : "";
    for (const FileList& list : file_lists_of(source))
      line("reads", fmt::format("{}{}", what, fmt::join(list.input.patterns, ", ")));
    if (const auto* rows = std::get_if<MemorySource>(&source.work))
      line("reads", fmt::format("{} rows from memory", rows->rows));
    for (const ShuffleId id : stage.reads)
      line("reads", name_of(plan, id) + (plan.shuffles[id].earlier ? " (cached)" : ""));
    if (const auto candidate = candidates.find(stage.nodes.front()); candidate != candidates.end()) {
      line("unless", fmt::format("{} fits in memory: then it is broadcast, and these steps run in place of {}",
                                 name_of(plan, stage.reads[candidate->second]),
                                 name_of(plan, stage.reads[1 - candidate->second])));
    }
    for (const ShuffleId id : stage.shuffles)
      line("writes", fmt::format("{} ({})", name_of(plan, id), describe(plan.shuffles[id])));
    for (const OutputId id : stage.outputs) line("writes", plan.outputs[id]);
  }
  return text;
}

}  // namespace mr::detail
