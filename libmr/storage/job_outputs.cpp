#include "storage/job_outputs.hpp"

#include <fmt/core.h>

namespace mr::detail {
namespace {

std::string file_of(const AttemptId& id) { return fmt::format("attempt-{}-{}-{}", id.stage, id.task, id.attempt); }

}  // namespace

JobOutputs::JobOutputs(const std::vector<std::string>& directories, IfExists if_exists, const JobInputs& inputs) {
  for (const std::string& directory : directories) {
    const std::string target =
        outputs_.emplace_back(store_of(directory).stage(directory, if_exists, inputs))->target() + "/";
    for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) {
      const std::string other = outputs_[i]->target() + "/";
      if (target.starts_with(other) || other.starts_with(target)) {
        throw Error(fmt::format("{}: this output overlaps the output {}.\nGive each its own directory.", directory,
                                directories[i]));
      }
    }
  }
}

std::vector<std::string> JobOutputs::workspaces() const {
  std::vector<std::string> directories;
  for (const auto& output : outputs_) directories.push_back(output->workspace());
  return directories;
}

std::string JobOutputs::path_for(OutputId output, const AttemptId& attempt) const {
  return outputs_[output]->workspace() + "/" + file_of(attempt);
}

void JobOutputs::commit(const AttemptId& attempt, const std::function<PartName(OutputId)>& part_of,
                        const std::vector<WrittenFile>& files) {
  for (const WrittenFile& file : files) {
    PartName part = part_of(file.output);
    if (file.is_list_of_rejects()) part.number = lists_of_rejects_++;
    outputs_.at(file.output)->commit(fmt::format("{}.{}", file_of(attempt), file.number), file.name_in_output(part));
  }
}

void JobOutputs::discard(const AttemptId& attempt) const {
  for (const auto& output : outputs_) {
    for (std::size_t number = 0; output->discard(fmt::format("{}.{}", file_of(attempt), number));) ++number;
  }
}

void JobOutputs::seal() {
  // Sealing may take a lock, so all jobs do it in one order.
  std::map<std::string, StagedOutput*> by_target;
  for (const auto& output : outputs_) by_target.emplace(output->target(), output.get());
  for (const auto& [target, output] : by_target) output->seal();
}

void JobOutputs::publish() {
  try {
    for (const auto& output : outputs_) output->publish();
  } catch (...) {
    for (const auto& output : outputs_) output->retract();
    throw;
  }
}

}  // namespace mr::detail
