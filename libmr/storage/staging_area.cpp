#include "storage/staging_area.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

constexpr std::string_view kPrefix = ".mr-staging-";
constexpr const char* kAside = "aside";
constexpr const char* kDoomed = "-doomed";

/// The area's lock, unless someone holds it or the area is gone.
std::optional<File> try_lock(const fs::path& area, int open_flags) {
  const int descriptor = open((area / "lock").c_str(), open_flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (descriptor < 0) return std::nullopt;
  File lock(descriptor, area.string());
  struct stat status {};
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 || fstat(descriptor, &status) != 0 || status.st_nlink == 0)
    return std::nullopt;
  return lock;
}

std::vector<fs::path> entries_of(const fs::path& directory) {
  std::vector<fs::path> entries;
  boost::system::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

void remove_area(const fs::path& area) {
  boost::system::error_code error;
  for (const fs::path& entry : entries_of(area / kAside)) {
    const fs::path home = area.parent_path() / entry.filename();
    // What cannot be put back is left here, not lost.
    if (!fs::exists(fs::symlink_status(home, error)) && rename(entry.c_str(), home.c_str()) != 0) return;
  }
  // Running tasks may still create files by the old path.
  const fs::path doomed = area.string() + kDoomed;
  fs::remove_all(rename(area.c_str(), doomed.c_str()) == 0 ? doomed : area, error);
}

}  // namespace

StagingArea::StagingArea(const fs::path& parent, const std::string& name) {
  const auto no_interrupt = InterruptGuard::postpone();
  // Another job's sweep can take a new area before it is locked.
  for (int tries = 0; !lock_; ++tries) {
    std::string path = (parent / (std::string(kPrefix) + "XXXXXX")).string();
    if (mkdtemp(path.data()) == nullptr) fail_io(name, "create the output");
    path_ = path;
    if (std::optional<File> lock = try_lock(path_, O_CREAT)) {
      lock_.emplace(*std::move(lock));
    } else {
      const int cause = errno;
      remove();
      errno = cause;
      if (tries == 8) fail_io(name, "lock the output");
    }
  }
}

StagingArea::~StagingArea() {
  const auto no_interrupt = InterruptGuard::postpone();
  remove();
}

void StagingArea::sweep(const fs::path& parent) {
  for (const fs::path& entry : entries_of(parent)) {
    struct stat status {};
    if (!entry.filename().string().starts_with(kPrefix) || lstat(entry.c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()) continue;
    // An area has no lock file only just after it was made, when it is empty, or while it is being removed.
    if (rmdir(entry.c_str()) == 0) continue;
    if (const std::optional<File> lock = try_lock(entry, entry.string().ends_with(kDoomed) ? O_CREAT : 0))
      remove_area(entry);
  }
}

void StagingArea::open_to_parents_writers() const {
  struct stat parent {};
  if (stat(path_.parent_path().c_str(), &parent) != 0 || (parent.st_mode & S_ISVTX) != 0) return;
  const bool to_group = (parent.st_mode & S_IWGRP) != 0 && chown(path_.c_str(), geteuid(), parent.st_gid) == 0;
  const bool to_all = (parent.st_mode & S_IWOTH) != 0;
  chmod(path_.c_str(), S_IRWXU | (to_group ? S_IRWXG | S_ISGID : 0) | (to_all ? S_IRWXG | S_IRWXO : 0));
}

void StagingArea::set_aside(const fs::path& entry) const {
  fs::create_directory(path_ / kAside);
  fs::rename(entry, path_ / kAside / entry.filename());
}

void StagingArea::remove() const {
  if (!path_.empty()) remove_area(path_);
}

}  // namespace mr::detail
