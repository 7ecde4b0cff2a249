#pragma once

#include <set>
#include <vector>

#include "storage/input_files.hpp"
#include "storage/staging_area.hpp"

namespace mr::detail {

enum class IfExists { refuse, replace };

/// An output directory that is built out of sight and then appears whole. Unless it is published, it leaves no trace.
class StagedOutput {
 public:
  /// Throws Error if `directory` exists, unless it may be replaced, is a job's output and holds none of `inputs`.
  StagedOutput(std::string directory, IfExists if_exists, const std::vector<std::vector<InputFile>>& inputs);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  [[nodiscard]] const boost::filesystem::path& target() const { return target_; }

  /// Where attempts write their files, under unique names.
  [[nodiscard]] std::string workspace() const { return area_->path().string(); }

  void open_to_parents_writers() const { area_->open_to_parents_writers(); }

  /// Makes a synced file of the workspace a part of the output.
  /// `part` may lie in folders.
  void commit(const std::string& file, const std::string& part);
  /// False if there is no such file.
  [[nodiscard]] bool discard(const std::string& file) const;

  /// Adds _SUCCESS and makes the whole durable, still out of sight. Throws if it could not be published.
  void seal() const;
  /// Call with interrupts postponed.
  void publish();
  /// Undoes as much as `publish` did, as far as it can.
  void retract() noexcept;

 private:
  /// False if there is nothing to replace.
  [[nodiscard]] bool check_replaceable() const;
  [[nodiscard]] boost::filesystem::path parts() const { return area_->path() / "parts"; }

  std::string name_;
  IfExists if_exists_;
  boost::filesystem::path target_;
  std::vector<boost::filesystem::path> new_parents_;  ///< Deepest first.
  std::optional<StagingArea> area_;
  std::set<boost::filesystem::path> folders_;
  enum class State { staged, moved, swapped } state_ = State::staged;
};

}  // namespace mr::detail
