#include "storage/owned_folder.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "process/owner.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

/// In the name of one whose owner had it on a disk of its own host.
constexpr const char* kOnLocalDisk = "-local";

std::optional<File> locked_file(const fs::path& path, int open_flags = 0) {
  const int descriptor = open(path.c_str(), open_flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (descriptor < 0) return std::nullopt;
  File file(descriptor, path.string());
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  return file;
}

bool is_abandoned(const fs::path& folder, const std::string& name) {
  const Owner owner = owner_of(name);
  if (owner != Owner::in_another_container && owner != Owner::of_another_boot) return owner == Owner::gone;
  // Only a disk that both have as their own shows that it is the same host.
  if (name.find(kOnLocalDisk) == std::string::npos || !is_on_local_disk(folder)) return false;
  const fs::path lock = folder / "lock";
  if (access(lock.c_str(), F_OK) != 0) return owner == Owner::of_another_boot;
  // A lock that can be had twice says nothing.
  const std::optional<File> held = locked_file(lock);
  return held && !locked_file(lock);
}

}  // namespace

bool is_on_local_disk(const fs::path& path) {
  constexpr std::uint32_t kZfsMagic = 0x2FC12FC1;
  constexpr std::array<std::uint32_t, 7> kLocal{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                                kZfsMagic};
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(system.f_type)) != 0;
}

fs::path owned_folder_in(const fs::path& parent, std::string_view prefix) {
  return parent / (std::string(prefix) + owned_name() + (is_on_local_disk(parent) ? kOnLocalDisk : ""));
}

std::optional<File> lock_owned_folder(const fs::path& folder) {
  // Under its final name it is never free while the owner lives.
  std::optional<File> lock = locked_file(folder / "new-lock", O_CREAT);
  if (!lock || rename((folder / "new-lock").c_str(), (folder / "lock").c_str()) != 0) return std::nullopt;
  return lock;
}

std::vector<OwnedFolder> owned_folders_in(const fs::path& parent, std::string_view prefix) {
  std::vector<OwnedFolder> folders;
  boost::system::error_code error;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    struct stat status {};
    if (name.starts_with(prefix) && lstat(entry->path().c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
        status.st_uid == geteuid())
      folders.push_back({entry->path(), is_abandoned(entry->path(), name.substr(prefix.size()))});
  }
  return folders;
}

void remove_abandoned_folders(const fs::path& parent, std::string_view prefix) {
  for (const OwnedFolder& folder : owned_folders_in(parent, prefix)) {
    boost::system::error_code ignored;
    if (folder.is_abandoned) fs::remove_all(folder.path, ignored);
  }
}

}  // namespace mr::detail
