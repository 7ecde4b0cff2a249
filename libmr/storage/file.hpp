#pragma once

#include <mr/detail/pulse.hpp>
#include <mr/error.hpp>
#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mr::detail {

/// A failure whose message already names its place, which is not the record being worked on.
class PlacedError : public Error {
 public:
  using Error::Error;
};

/// The same for a failure of a disk, a mount or the way to a store, which another worker may not have.
class StorageError : public PlacedError {
 public:
  using PlacedError::PlacedError;
};

/// Throws PlacedError "name: cannot <action>: <errno's text>", or StorageError if errno blames the storage.
[[noreturn]] void fail_io(std::string_view name, std::string_view action);

/// The size and modification time by which a change to a file is noticed.
struct FileVersion {
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::string tag{};  ///< Of an object in S3, in place of the time.

  bool operator==(const FileVersion&) const = default;
};

FileVersion version_of(const struct stat& status);

/// An open file or directory. Failures throw PlacedError under `name`.
class File {
 public:
  /// `flags` are those of open(2).
  File(const std::string& path, int flags, std::string name);
  /// Takes over `descriptor`, which is checked as the result of opening.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  /// A file that has no name in `directory`, so that it cannot outlive the process.
  static File anonymous(const std::string& directory);

  /// Returns how many bytes were read, which is 0 only at the end.
  std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  /// The same for a pipe. It checks `pulse` while it waits.
  std::size_t read_stream(std::span<char> into, Pulse& pulse) const;

  void write_at(std::uint64_t offset, std::string_view bytes) const;
  /// Starts writing a range to disk without waiting for it.
  void start_writeback(std::uint64_t offset, std::uint64_t size) const;
  void sync() const;
  /// Gives a range's space back, where the file system can.
  void discard(std::uint64_t offset, std::uint64_t size) const;

  [[nodiscard]] FileVersion version() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace mr::detail
