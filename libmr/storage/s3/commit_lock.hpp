/// The objects of an output can only be replaced one by one. So one job at a time does that, keeps copies of the old
/// ones in its workspace, and names that workspace in a journal. If it ends before it has written _SUCCESS, whoever
/// takes the lock next puts the old ones back. This needs no conditional requests, only listings that show what was
/// written.
#pragma once

#include "storage/s3/lease.hpp"

namespace mr::detail::s3 {

/// Each contender writes a claim and then lists them all. It has the lock if it sees no other that lives.
class CommitLock {
 public:
  /// `root` is the output's path, with a closing slash.
  explicit CommitLock(std::string root);

  /// Waits for it, and undoes a commit that was broken off.
  void acquire();
  [[nodiscard]] bool is_held() const { return is_acquired_ && claim_.holds(); }
  /// Call before each change to the output. Throws if another job may have taken the lock.
  void check() const;
  /// May be called from any thread.
  void release(const Client& client);

  /// Copies those objects of the output to the workspace.
  void back_up(const PagedList<std::string>& files, const std::string& workspace) const;
  void open_journal(const std::string& workspace) const;
  /// Puts the old output back, unless there is a _SUCCESS, and removes the journal. Returns the workspace that it
  /// named, if there was one.
  std::optional<std::string> close_journal() const;  // NOLINT(modernize-use-nodiscard)

  /// Returns when the directory is not half replaced.
  static void settle(const std::string& root);

 private:
  void roll_back(const Client& client, const std::string& workspace) const;

  const std::string root_;
  Lease claim_;
  std::atomic<bool> has_claimed_ = false;
  bool is_acquired_ = false;
};

}  // namespace mr::detail::s3
