#include "schedule/stage_graph.hpp"

namespace mr::detail {

StageGraph::StageGraph(const JobShape& shape, std::size_t shuffles)
    : shape_(shape), stages_(shape.stages()), shuffles_(shuffles) {
  for (std::uint32_t stage = 0; stage < shape.stages(); ++stage) {
    for (const ShuffleId shuffle : shape.needs(stage)) shuffles_[shuffle].readers.push_back(stage);
  }
  for (std::uint32_t stage = 0; stage < shape.stages(); ++stage) resume(stage);
}

std::vector<ShuffleId> StageGraph::finish(std::uint32_t stage) {
  stages_[stage].is_finished = true;
  --unfinished_;
  update(stage);
  for (const ShuffleId shuffle : shape_.feeds(stage)) {
    if (--shuffles_[shuffle].writers_left != 0) continue;
    for (const std::uint32_t reader : shuffles_[shuffle].readers) {
      --stages_[reader].needs_left;
      update(reader);
    }
  }
  std::vector<ShuffleId> spent;
  for (const ShuffleId shuffle : shape_.needs(stage)) {
    if (--shuffles_[shuffle].readers_left == 0) spent.push_back(shuffle);
  }
  return spent;
}

std::vector<ShuffleId> StageGraph::resume(std::uint32_t stage) {
  if (!std::exchange(stages_[stage].is_finished, false)) return {};
  ++unfinished_;
  update(stage);
  for (const ShuffleId shuffle : shape_.feeds(stage)) {
    if (shuffles_[shuffle].writers_left++ != 0) continue;
    for (const std::uint32_t reader : shuffles_[shuffle].readers) {
      ++stages_[reader].needs_left;
      update(reader);
    }
  }
  std::vector<ShuffleId> wanted;
  for (const ShuffleId shuffle : shape_.needs(stage)) {
    if (shuffles_[shuffle].readers_left++ == 0) wanted.push_back(shuffle);
  }
  return wanted;
}

void StageGraph::update(std::uint32_t stage) {
  if (!stages_[stage].is_finished && stages_[stage].needs_left == 0) {
    ready_.insert(stage);
  } else {
    ready_.erase(stage);
  }
}

}  // namespace mr::detail
