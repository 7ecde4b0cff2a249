#include "storage/local/staged_directory.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "storage/existing_output.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

fs::path resolved(const std::string& path) {
  boost::system::error_code error;
  fs::path full = fs::weakly_canonical(fs::absolute(path), error).lexically_normal();
  if (error) throw Error(fmt::format("{}: cannot create the output: {}.", path, error.message()));
  return full.filename_is_dot() ? full.parent_path() : full.remove_trailing_separator();
}

int rename_with(unsigned flag, const fs::path& from, const fs::path& to) {
  return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flag);
}

}  // namespace

StagedDirectory::StagedDirectory(std::string directory, IfExists if_exists, const JobInputs& inputs)
    : name_(std::move(directory)), if_exists_(if_exists) {
  if (name_.empty()) throw UsageError("the output path is empty.");
  target_ = resolved(name_);
  StagingArea::sweep(target_.parent_path());
  if (check_replaceable()) {
    check_holds_no_input(name_, inputs, [this](const InputFile& input) {
      boost::system::error_code no_path;  // As a pipe has none.
      return fs::canonical(input.path, no_path).string().starts_with(target_.string() + "/");
    });
  }
  for (fs::path parent = target_.parent_path(); !fs::exists(parent); parent = parent.parent_path())
    new_parents_.push_back(parent);
  boost::system::error_code error;
  fs::create_directories(target_.parent_path(), error);
  if (error) throw Error(fmt::format("{}: cannot create the output: {}.", name_, error.message()));
  area_.emplace(target_.parent_path(), name_);
  if (mkdir(parts().c_str(), 0777) != 0) fail_io(name_, "create the output");
}

StagedDirectory::~StagedDirectory() {
  area_.reset();
  for (const fs::path& parent : new_parents_) rmdir(parent.c_str());  // Only if empty.
}

bool StagedDirectory::check_replaceable() const {
  const fs::file_status status = fs::symlink_status(target_);
  if (!fs::exists(status)) return false;
  check_may_replace(name_, if_exists_, [&](const VisitName& visit) {
    if (!fs::is_directory(status)) return false;
    check_can_be_moved();
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(target_)) {
      const bool is_directory = fs::is_directory(entry.symlink_status());
      if (!is_directory || fs::is_empty(entry.path()))
        visit(entry.path().string().substr(target_.size() + 1) + (is_directory ? "/" : ""));
    }
    return true;
  });
  return true;
}

void StagedDirectory::check_can_be_moved() const {
  struct statx status {};
  if (statx(AT_FDCWD, target_.c_str(), 0, 0, &status) == 0 && (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0)
    throw Error(
        fmt::format("{}: this is a mount point, which cannot be replaced.\nName a directory within it.", name_));
  if (faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) fail_io(name_, "replace the output");
}

void StagedDirectory::commit(const std::string& file, const std::string& part) {
  fs::path folder = parts();
  // The name comes from a worker.
  for (const fs::path& name : fs::path(part).parent_path()) {
    if (name == ".." || name == "/") throw Error(fmt::format("{}: {} would lie outside of it.", name_, part));
    if (folders_.insert(folder /= name).second && mkdir(folder.c_str(), 0777) != 0) fail_io(name_, "commit " + part);
  }
  if (fs::exists(parts() / part)) throw Error(fmt::format("{}: two tasks wrote {}.", name_, part));
  if (rename((area_->path() / file).c_str(), (parts() / part).c_str()) != 0) fail_io(name_, "commit " + part);
}

bool StagedDirectory::discard(const std::string& file) const { return unlink((area_->path() / file).c_str()) == 0; }

void StagedDirectory::seal() {
  static_cast<void>(check_replaceable());
  for (const fs::path& folder : folders_) File(folder.string(), O_RDONLY | O_DIRECTORY, name_).sync();
  const File marker((parts() / kSuccessMarker).string(), O_WRONLY | O_CREAT, name_);
  marker.sync();
  File(parts().string(), O_RDONLY | O_DIRECTORY, name_).sync();
}

void StagedDirectory::retract() noexcept {
  // An old output that was set aside comes back when its name is free.
  if (state_ != State::staged) rename_with(state_ == State::swapped ? RENAME_EXCHANGE : 0, target_, parts());
  state_ = State::staged;
}

void StagedDirectory::publish() {
  const bool replacing = check_replaceable();
  if (rename_with(replacing ? RENAME_EXCHANGE : RENAME_NOREPLACE, parts(), target_) == 0) {
    state_ = replacing ? State::swapped : State::moved;
  } else {
    // NFS knows neither flag. There the old output steps aside first, and comes back if the new one never arrives.
    if (errno != EINVAL) fail_io(name_, "create the output");
    if (replacing) area_->set_aside(target_);
    if (rename_with(0, parts(), target_) != 0) fail_io(name_, "create the output");
    state_ = State::moved;
  }
  File(target_.parent_path().string(), O_RDONLY | O_DIRECTORY, name_).sync();
  for (const fs::path& parent : new_parents_) File(parent.parent_path().string(), O_RDONLY | O_DIRECTORY, name_).sync();
}

}  // namespace mr::detail
