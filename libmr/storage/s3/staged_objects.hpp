#pragma once

#include <set>

#include "storage/interrupt.hpp"
#include "storage/s3/client.hpp"

namespace mr::detail::s3 {

/// An output in S3. Its parts appear one by one when it is published, and _SUCCESS after them.
class StagedObjects final : public StagedOutput {
 public:
  StagedObjects(std::string directory, IfExists if_exists, const std::vector<std::vector<InputFile>>& inputs);
  ~StagedObjects() override { clean_up(); }

  [[nodiscard]] std::string target() const override { return root_.substr(0, root_.size() - 1); }
  [[nodiscard]] std::string workspace() const override { return workspace_; }

  void commit(const std::string& file, const std::string& part) override;
  void seal() override;
  void publish() override;
  void retract() noexcept override;

 private:
  struct Part {
    std::string note;
    std::string path;
    Upload upload{};
    bool is_complete = false;
  };

  /// The files that are there, apart from workspaces. Throws unless they may be replaced.
  [[nodiscard]] std::vector<std::string> replaceable_files() const;
  void prepare(const Client& client, Part& part) const;
  void clean_up() const noexcept;

  const std::string name_;
  const IfExists if_exists_;
  const std::string root_ = as_directory(name_);
  const std::string workspace_;
  std::vector<Part> parts_;
  std::set<std::string> paths_;
  std::vector<std::string> old_files_;
  bool may_have_marker_ = false;
  bool is_published_ = false;
  std::optional<InterruptGuard> guard_;
};

}  // namespace mr::detail::s3
