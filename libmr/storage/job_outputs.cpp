#include "storage/job_outputs.hpp"

#include <fmt/core.h>

namespace mr::detail {
namespace {

std::string file_of(const AttemptId& id) { return fmt::format("attempt-{}-{}-{}", id.stage, id.task, id.attempt); }

}  // namespace

JobOutputs::JobOutputs(const std::vector<std::string>& directories, IfExists if_exists,
                       const std::vector<std::vector<InputFile>>& inputs) {
  for (const std::string& directory : directories) {
    const std::string target = outputs_.emplace_back(directory, if_exists, inputs).target().string() + "/";
    for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) {
      const std::string other = outputs_[i].target().string() + "/";
      if (target.starts_with(other) || other.starts_with(target)) {
        throw Error(fmt::format("{}: this output overlaps the output {}.\nGive each its own directory.", directory,
                                directories[i]));
      }
    }
  }
}

std::vector<std::string> JobOutputs::workspaces() const {
  std::vector<std::string> directories;
  for (const StagedOutput& output : outputs_) directories.push_back(output.workspace());
  return directories;
}

std::string JobOutputs::path_for(OutputId output, const AttemptId& attempt) const {
  return outputs_[output].workspace() + "/" + file_of(attempt);
}

void JobOutputs::discard(OutputId output, const AttemptId& attempt) const {
  outputs_[output].discard(file_of(attempt));
}

void JobOutputs::publish() {
  for (OutputId output = 0; output < outputs_.size(); ++output) {
    std::size_t number = 0;
    for (const auto& [attempt, kind] : committed_[output])
      outputs_[output].commit(file_of(attempt), fmt::format("part-{}-{:05}", kind, number++));
    outputs_[output].seal();
  }
  const auto no_interrupt = InterruptGuard::postpone();
  try {
    for (StagedOutput& output : outputs_) output.publish();
  } catch (...) {
    for (StagedOutput& output : outputs_) output.retract();
    throw;
  }
}

}  // namespace mr::detail
