#pragma once

#include "storage/interrupt.hpp"
#include "storage/s3/commit_lock.hpp"

namespace mr::detail::s3 {

/// An output in S3. Its parts appear one by one when it is published, and _SUCCESS after them.
class StagedObjects final : public StagedOutput {
 public:
  StagedObjects(std::string directory, IfExists if_exists, const JobInputs& inputs);
  ~StagedObjects() override;

  [[nodiscard]] std::string target() const override { return root_.substr(0, root_.size() - 1); }
  [[nodiscard]] std::string workspace() const override { return workspace_; }

  void commit(const std::string& file, const std::string& part) override;
  void seal() override;
  void publish() override;
  void retract() noexcept override;

 private:
  struct Part {
    std::string path;
    std::string note;
    Upload upload{};
  };

  /// The objects that are there. Throws unless they may be replaced.
  [[nodiscard]] PagedList<std::string> replaceable_files() const;
  [[nodiscard]] Part prepared(const Client& client, Part part) const;
  [[nodiscard]] bool has_part(const std::string& path) const;
  void sweep(const Client& client) const;
  void clean_up() noexcept;

  const std::string name_;
  const IfExists if_exists_;
  const std::string root_ = as_directory(name_);
  const std::string workspace_;
  Lease life_;
  CommitLock lock_{root_};
  PagedList<Part> parts_;  ///< By path, once it is sealed.
  PagedList<std::string> old_files_;
  /// While the output may be half replaced, the workspace is what can mend it.
  enum class State { staged, replacing, marking, published } state_ = State::staged;
  std::optional<InterruptGuard> guard_;
};

}  // namespace mr::detail::s3
