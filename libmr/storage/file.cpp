#include "storage/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace mr::detail {

void fail_io(std::string_view name, std::string_view action) {
  constexpr std::array kOfTheStorage{EIO,       ESTALE,    ETIMEDOUT,    ENOTCONN,  ECONNABORTED,
                                     ESHUTDOWN, EHOSTDOWN, EHOSTUNREACH, EREMOTEIO, EROFS};
  const int error = errno;
  const std::string message = fmt::format("{}: cannot {}: {}.", name, action, std::generic_category().message(error));
  if (std::ranges::count(kOfTheStorage, error) != 0) throw StorageError(message);
  throw PlacedError(message);
}

FileVersion version_of(const struct stat& status) {
  return {static_cast<std::uint64_t>(status.st_size), status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

File::File(const std::string& path, int flags, std::string name)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)), name_(std::move(name)) {
  if (descriptor_ < 0) fail_io(name_, (flags & O_CREAT) != 0 ? "create" : "open");
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail_io(name_, "open");
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::anonymous(const std::string& directory) {
  std::string name = fmt::format("{} (the --scratch directory)", directory);
  std::string path = directory + "/mr-spill-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC), std::move(name));
  unlink(path.c_str());
  return file;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
  if (count < 0) fail_io(name_, "read");
  return static_cast<std::size_t>(count);
}

std::size_t File::read_stream(std::span<char> into, Pulse& pulse) const {
  constexpr int kCancelCheckMs = 50;
  for (pollfd request{descriptor_, POLLIN, 0};; pulse.check()) {
    if (poll(&request, 1, kCancelCheckMs) <= 0) continue;
    const ssize_t count = read(descriptor_, into.data(), into.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) fail_io(name_, "read");
  }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count < 0) fail_io(name_, "write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::size_t>(count);
  }
}

void File::start_writeback(std::uint64_t offset, std::uint64_t size) const {
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size), SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  // EINVAL: some network file systems cannot sync a directory, and need not.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_io(name_, "write");
}

void File::discard(std::uint64_t offset, std::uint64_t size) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

FileVersion File::version() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_io(name_, "examine");
  return version_of(status);
}

}  // namespace mr::detail
