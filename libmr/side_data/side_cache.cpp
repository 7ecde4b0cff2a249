// An entry is a directory with `data`, and `size` once that is complete. Beside it is its lock: shared for a lease,
// exclusive to fill or remove it. The lock's time is that of its last use. Where there are no locks, nothing is
// ever removed.
#include "side_data/side_cache.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "options/machine.hpp"
#include "side_data/archive.hpp"
#include "storage/owned_folder.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

constexpr const char* kLockSuffix = ".lock";

constexpr std::string_view kFillingPrefix = "filling-";

/// Hosts that share a file system may not share its locks.
fs::path root_in(const std::string& scratch) {
  return fs::absolute(scratch) /
         fmt::format("libmr-cache-{}{}", geteuid(), is_on_local_disk(scratch) ? "" : "-" + host_name());
}

/// The name may come from another host.
fs::path entry_in(const fs::path& root, const std::string& content) {
  if (content.empty() || content.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    throw Error(fmt::format("{:?} does not name a file's content.", content));
  return root / content;
}

enum class Locking { held, refused, unsupported };

/// It is refused if it is busy and `operation` does not wait, or if the entry was evicted meanwhile.
Locking lock(const File& file, int operation) {
  struct stat status {};
  if (TEMP_FAILURE_RETRY(flock(file.descriptor(), operation)) != 0) {
    if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP) return Locking::unsupported;
    if (errno != EWOULDBLOCK) fail_io(file.name(), "lock");
    return Locking::refused;
  }
  return fstat(file.descriptor(), &status) == 0 && status.st_nlink != 0 ? Locking::held : Locking::refused;
}

File open_lock(const fs::path& entry) { return {entry.string() + kLockSuffix, O_RDWR | O_CREAT, entry.string()}; }

/// The file system's own clock is too coarse to put uses in order.
void note_use(const File& lock_file) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  futimens(lock_file.descriptor(), std::array{now, now}.data());
}

std::optional<std::uint64_t> size_of(const fs::path& entry) {
  std::uint64_t size = 0;
  return std::ifstream((entry / "size").string()) >> size ? std::optional(size) : std::nullopt;
}

bool is_complete(const fs::path& entry) { return size_of(entry) && fs::exists(entry / "data"); }

}  // namespace

SideCache::SideCache(const std::string& scratch, std::uint64_t size_limit)
    : root_(root_in(scratch)), size_limit_(size_limit) {
  struct stat status {};
  if ((mkdir(root_.c_str(), 0700) != 0 && errno != EEXIST) || lstat(root_.c_str(), &status) != 0)
    fail_io(root_.string(), "create the side-data cache");
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 0077) != 0) {
    throw Error(fmt::format("{}: others could change the side-data cache.\nRemove it, or choose another --scratch.",
                            root_.string()));
  }
}

std::string SideCache::path_of(const std::string& scratch, const std::string& content) {
  return (entry_in(root_in(scratch), content) / "data").string();
}

File SideCache::lease(const SideFile& file, const std::string& source) const {
  const fs::path entry = entry_in(root_, file.content);
  while (true) {
    if (std::optional<File> held = lease_cached(file.content)) return *std::move(held);
    // Waiting for this could mean waiting out another job's lease. The shared lock waits for whoever fills it.
    const File filling = open_lock(entry);
    const Locking locking = lock(filling, LOCK_EX | LOCK_NB);
    if (locking == Locking::refused || is_complete(entry)) continue;
    if (locking == Locking::held) fs::remove_all(entry);
    const fs::path whole = owned_folder_in(root_, kFillingPrefix);
    fill(file, source, whole);
    if (rename(whole.c_str(), entry.c_str()) == 0) continue;
    // Without locks, another may have been quicker.
    fs::remove_all(whole);
    if (!is_complete(entry))
      throw StorageError(entry.string() + ": this entry of the side-data cache is damaged.\nRemove it.");
  }
}

std::optional<File> SideCache::lease_cached(const std::string& content) const try {
  const fs::path entry = entry_in(root_, content);
  while (true) {
    File held = open_lock(entry);
    if (lock(held, LOCK_SH) == Locking::refused) continue;
    if (!is_complete(entry)) return std::nullopt;
    note_use(held);
    return held;
  }
} catch (const PlacedError&) {
  if (is_full()) fail_full();
  throw;
}

void SideCache::fill(const SideFile& file, const std::string& source, const fs::path& entry) const try {
  fs::create_directory(entry);
  const fs::path copy = entry / (file.is_archive ? "packed" : "data");
  fs::copy_file(source, copy);
  fs::permissions(copy, file.content.starts_with("program") ? fs::owner_read | fs::owner_exe : fs::owner_read);
  if (side_file_at(copy.string(), file.is_archive).content != file.content)
    throw PlacedError(file.origin + ": the side file changed while the job was running.");
  const std::uint64_t size = file.is_archive ? unpack_archive(copy, entry / "data", file.origin) : fs::file_size(copy);
  if (file.is_archive) fs::remove(copy);
  // After a power cut, an entry that looks complete has to be.
  const File directory(entry.string(), O_RDONLY | O_DIRECTORY, root_.string());
  file.is_archive ? static_cast<void>(syncfs(directory.descriptor()))
                  : File(copy.string(), O_RDONLY, root_.string()).sync();
  File((entry / "size").string(), O_WRONLY | O_CREAT, root_.string()).write_at(0, std::to_string(size));
} catch (...) {
  const bool was_full = is_full();
  boost::system::error_code ignored;
  fs::remove_all(entry, ignored);
  if (was_full) fail_full();
  throw;
}

bool SideCache::is_full() const {
  boost::system::error_code unknown;
  return fs::space(root_, unknown).available < 1 << 20 && !unknown;
}

void SideCache::fail_full() const {
  throw StorageError(root_.string() +
                     ": there is no space left for side data.\nFree some, or choose another --scratch.");
}

void SideCache::evict() const {
  remove_abandoned_folders(root_, kFillingPrefix);
  std::multimap<std::int64_t, fs::path> by_last_use;
  std::uint64_t total = 0;
  for (const fs::directory_entry& found : fs::directory_iterator(root_)) {
    struct stat status {};
    if (found.path().extension() != kLockSuffix || stat(found.path().c_str(), &status) != 0) continue;
    const fs::path entry = fs::path(found.path()).replace_extension();
    // One that a killed job left incomplete goes first, whatever the limit.
    const std::optional<std::uint64_t> size = size_of(entry);
    by_last_use.emplace(size ? version_of(status).modified_ns : 0, entry);
    total += size.value_or(0);
  }
  for (const auto& [last_use, entry] : by_last_use) {
    if (last_use != 0 && total <= size_limit_) break;
    const File held = open_lock(entry);
    if (lock(held, LOCK_EX | LOCK_NB) != Locking::held || (last_use == 0 && size_of(entry))) continue;
    total -= std::min(total, size_of(entry).value_or(0));
    fs::remove(entry / "size");
    fs::remove_all(entry);
    fs::remove(entry.string() + kLockSuffix);
  }
}

}  // namespace mr::detail
