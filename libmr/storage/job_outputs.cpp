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

void JobOutputs::commit(const AttemptId& attempt, std::string_view prefix, const std::vector<WrittenFile>& files) {
  std::map<std::pair<OutputId, bool>, std::size_t> numbers;
  for (const WrittenFile& file : files) {
    std::string name = file.folder.empty() ? "" : file.folder + "/";
    if (file.kind != WrittenFile::Kind::named) {
      const std::pair series{file.output, file.folder == kRejectsFolder};
      if (!numbers.contains(series)) numbers[series] = parts_[series]++;
      name += fmt::format("{}{:05}", prefix, numbers[series]);
    }
    if (file.kind != WrittenFile::Kind::left_out)
      outputs_.at(file.output).commit(fmt::format("{}.{}", file_of(attempt), file.number), name + file.suffix);
  }
}

void JobOutputs::discard(const AttemptId& attempt) const {
  for (const StagedOutput& output : outputs_) {
    for (std::size_t number = 0; output.discard(fmt::format("{}.{}", file_of(attempt), number));) ++number;
  }
}

void JobOutputs::publish() {
  for (const StagedOutput& output : outputs_) output.seal();
  const auto no_interrupt = InterruptGuard::postpone();
  try {
    for (StagedOutput& output : outputs_) output.publish();
  } catch (...) {
    for (StagedOutput& output : outputs_) output.retract();
    throw;
  }
}

}  // namespace mr::detail
