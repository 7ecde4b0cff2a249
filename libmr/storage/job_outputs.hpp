#pragma once

#include <mr/detail/task.hpp>

#include <deque>
#include <map>

#include "storage/staged_output.hpp"
#include "storage/written_file.hpp"

namespace mr::detail {

/// All the outputs of a job. They appear together once it has succeeded, or not at all.
class JobOutputs {
 public:
  /// Throws Error if one cannot be written, or two overlap.
  JobOutputs(const std::vector<std::string>& directories, IfExists if_exists,
             const std::vector<std::vector<InputFile>>& inputs);

  /// Where the attempts write their files: a directory for each output.
  [[nodiscard]] std::vector<std::string> workspaces() const;
  /// For nodes, which may run as another user.
  void open_to_parents_writers() const {
    for (const StagedOutput& output : outputs_) output.open_to_parents_writers();
  }
  /// Where an attempt writes its file.
  [[nodiscard]] std::string path_for(OutputId output, const AttemptId& attempt) const;

  /// `prefix` comes before a part's number. Attempts are committed in upstream order, in which parts are numbered.
  void commit(const AttemptId& attempt, std::string_view prefix, const std::vector<WrittenFile>& files);
  void discard(const AttemptId& attempt) const;

  void publish();

 private:
  std::deque<StagedOutput> outputs_;
  std::map<std::pair<OutputId, bool>, std::size_t> parts_;  ///< How many there are, and how many of rejects.
};

}  // namespace mr::detail
