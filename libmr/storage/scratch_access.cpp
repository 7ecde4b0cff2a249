#include "storage/scratch_access.hpp"

#include <mutex>
#include <set>

#include "process/environment.hpp"

namespace mr::detail {
namespace {

struct ScratchState {
  std::mutex mutex;
  std::string directory = variable("TMPDIR").value_or("/tmp");
  std::uint64_t accesses = 0;
  std::set<std::uint64_t> unfinished;
};

ScratchState& scratch_state() {
  static ScratchState& state = *new ScratchState;  // Tasks may outlive main.
  return state;
}

}  // namespace

std::string scratch_directory() {
  const std::scoped_lock lock(scratch_state().mutex);
  return scratch_state().directory;
}

void set_scratch_directory(std::string directory) {
  const std::scoped_lock lock(scratch_state().mutex);
  scratch_state().directory = std::move(directory);
}

ScratchAccess::ScratchAccess() {
  const std::scoped_lock lock(scratch_state().mutex);
  scratch_state().unfinished.insert(number_ = ++scratch_state().accesses);
}

ScratchAccess::~ScratchAccess() {
  const std::scoped_lock lock(scratch_state().mutex);
  scratch_state().unfinished.erase(number_);
}

std::optional<std::uint64_t> ScratchAccess::oldest() {
  const std::scoped_lock lock(scratch_state().mutex);
  const std::set<std::uint64_t>& unfinished = scratch_state().unfinished;
  return unfinished.empty() ? std::nullopt : std::optional(*unfinished.begin());
}

}  // namespace mr::detail
