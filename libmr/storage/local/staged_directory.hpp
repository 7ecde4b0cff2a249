#pragma once

#include <set>

#include "storage/staging_area.hpp"
#include "storage/store.hpp"

namespace mr::detail {

/// An output in the file system, which appears whole.
class StagedDirectory final : public StagedOutput {
 public:
  StagedDirectory(std::string directory, IfExists if_exists, const JobInputs& inputs);
  ~StagedDirectory() override;

  [[nodiscard]] std::string target() const override { return target_.string(); }
  [[nodiscard]] std::string workspace() const override { return area_->path().string(); }
  void open_to_parents_writers() const override { area_->open_to_parents_writers(); }

  void commit(const std::string& file, const std::string& part) override;
  [[nodiscard]] bool discard(const std::string& file) const override;
  void seal() override;
  void publish() override;
  void retract() noexcept override;

 private:
  /// False if there is nothing to replace.
  [[nodiscard]] bool check_replaceable() const;
  void check_can_be_moved() const;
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
