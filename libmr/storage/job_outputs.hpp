#pragma once

#include <mr/detail/task.hpp>

#include "storage/store.hpp"
#include "storage/written_file.hpp"

namespace mr::detail {

/// All the outputs of a job. They appear together once it has succeeded, or not at all.
class JobOutputs {
 public:
  /// Throws Error if one cannot be written, or two overlap.
  JobOutputs(const std::vector<std::string>& directories, IfExists if_exists, const JobInputs& inputs);

  /// Where the attempts write their files: a directory for each output.
  [[nodiscard]] std::vector<std::string> workspaces() const;
  /// For nodes, which may run as another user.
  void open_to_parents_writers() const {
    for (const auto& output : outputs_) output->open_to_parents_writers();
  }
  /// Where an attempt writes its file.
  [[nodiscard]] std::string path_for(OutputId output, const AttemptId& attempt) const;

  /// `part_of` gives the name of the attempt's part of an output. Attempts are committed in upstream order, in which
  /// the lists of rejects are numbered.
  void commit(const AttemptId& attempt, const std::function<PartName(OutputId)>& part_of,
              const std::vector<WrittenFile>& files);
  void discard(const AttemptId& attempt) const;

  void seal();
  /// Call with interrupts postponed.
  void publish();

 private:
  /// They go last to first, since an earlier one may have made the directory that holds a later one.
  struct Outputs : std::vector<std::unique_ptr<StagedOutput>> {
    ~Outputs() {
      while (!empty()) pop_back();
    }
  };

  Outputs outputs_;
  std::uint64_t lists_of_rejects_ = 0;
};

}  // namespace mr::detail
