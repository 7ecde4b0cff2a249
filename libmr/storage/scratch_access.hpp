/// What all uses of a process's scratch space share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mr::detail {

/// For what has no job to ask: that of the latest session or worker, or else $TMPDIR.
std::string scratch_directory();
void set_scratch_directory(std::string directory);

/// Lives as long as one read or write of scratch space, so that one that never ends can be noticed.
class ScratchAccess {
 public:
  ScratchAccess();
  ScratchAccess(const ScratchAccess&) = delete;
  ScratchAccess& operator=(const ScratchAccess&) = delete;
  ~ScratchAccess();

  /// The number of the oldest that goes on. No two have the same.
  static std::optional<std::uint64_t> oldest();

 private:
  std::uint64_t number_;
};

}  // namespace mr::detail
