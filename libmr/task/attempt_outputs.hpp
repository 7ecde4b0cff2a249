#pragma once

#include <map>

#include "memory/task_memory.hpp"
#include "task/task_spec.hpp"
#include "task/workspace.hpp"

namespace mr::detail {

/// The files of an attempt. Each goes into its report when it is finished. It outlives them.
class AttemptOutputs {
 public:
  AttemptOutputs(const TaskSpec& spec, Workspace& workspace, TaskMemory& memory, AttemptReport& report)
      : spec_(spec), workspace_(workspace), memory_(memory), report_(report) {}

  [[nodiscard]] OutputPart& part(OutputId output);

  /// As Scope::add_to_output.
  void add_copy(const std::string& path, const std::string& name);

  /// True if there is an output to list skipped records in, and some may be skipped.
  [[nodiscard]] bool takes_rejects() const {
    return workspace_.job.max_bad_records != 0 && !workspace_.plan.outputs.empty();
  }
  /// Called while handling the BadRecord of a row. Lists the row, or throws if it may not be skipped.
  void reject(const Scope& task, const std::function<std::string()>& place, std::string_view text);

  /// Once all writers have finished.
  void finish();

 private:
  class Part;

  /// Gives the file its number.
  [[nodiscard]] std::unique_ptr<OutputFile> create(WrittenFile file, Compression codec);

  const TaskSpec& spec_;
  Workspace& workspace_;
  TaskMemory& memory_;
  AttemptReport& report_;
  std::map<OutputId, std::unique_ptr<OutputPart>> parts_;
  std::map<OutputId, std::uint32_t> files_made_;
  std::unique_ptr<OutputPart> rejects_part_;
  std::unique_ptr<OutputFile> rejects_;
};

}  // namespace mr::detail
