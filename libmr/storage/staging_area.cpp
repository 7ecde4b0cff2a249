#include "storage/staging_area.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "storage/owned_folder.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

constexpr std::string_view kPrefix = ".mr-staging-";
constexpr const char* kAside = "aside";
constexpr const char* kDoomed = "-doomed";

std::vector<fs::path> entries_of(const fs::path& directory) {
  std::vector<fs::path> entries;
  boost::system::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

/// Those whose names are free.
std::vector<fs::path> missed_entries(const fs::path& area) {
  std::vector<fs::path> entries = entries_of(area / kAside);
  std::erase_if(entries, [&](const fs::path& entry) {
    boost::system::error_code absent;
    return fs::exists(fs::symlink_status(area.parent_path() / entry.filename(), absent));
  });
  return entries;
}

/// False if one is left.
bool put_back(const fs::path& area) {
  return std::ranges::all_of(missed_entries(area), [&](const fs::path& entry) {
    return rename(entry.c_str(), (area.parent_path() / entry.filename()).c_str()) == 0;
  });
}

void remove_area(const fs::path& area) {
  // What cannot be put back is left here, not lost.
  if (!area.string().ends_with(kDoomed) && !put_back(area)) return;
  boost::system::error_code error;
  // Running tasks may still create files by the old path.
  const fs::path doomed = area.string().ends_with(kDoomed) ? area : area.string() + kDoomed;
  fs::remove_all(rename(area.c_str(), doomed.c_str()) == 0 ? doomed : area, error);
}

}  // namespace

StagingArea::StagingArea(const fs::path& parent, const std::string& name) {
  const auto no_interrupt = InterruptGuard::postpone();
  const fs::path path = owned_folder_in(parent, kPrefix);
  if (mkdir(path.c_str(), S_IRWXU) != 0) fail_io(name, "create the output");
  path_ = path;
  if (std::optional<File> lock = lock_owned_folder(path_)) lock_.emplace(*std::move(lock));
}

StagingArea::~StagingArea() {
  const auto no_interrupt = InterruptGuard::postpone();
  remove();
}

void StagingArea::sweep(const fs::path& parent) {
  for (const auto& [area, is_abandoned] : owned_folders_in(parent, kPrefix)) {
    if (is_abandoned || area.string().ends_with(kDoomed)) {
      remove_area(area);
    } else if (!missed_entries(area).empty()) {
      // An owner that lives is between two renames, and would at worst fail with the old output in place.
      std::this_thread::sleep_for(std::chrono::seconds(2));
      put_back(area);
    }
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
