#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "storage/file.hpp"

namespace mr::detail {

struct ScratchRange {
  std::uint32_t file = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A file without a name, so that it cannot outlive the process. Throws StorageError. Thread-safe.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& directory);

  void write(std::uint64_t offset, std::string_view bytes) const;
  /// Fills all of `into`.
  void read(std::uint64_t offset, std::span<char> into) const;
  /// Gives a range's space back, where the file system can.
  void discard(std::uint64_t offset, std::uint64_t size) const;

 private:
  File file_;
};

/// A worker's spill space. It keeps one nameless file for each writer at work at the same time, however
/// much is spilled, and leaves nothing behind, however the process ends. Throws StorageError. Thread-safe.
class Scratch {
 public:
  /// Appends to a file that no other writer is using.
  class Writer {
   public:
    explicit Writer(Scratch& scratch);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    ScratchRange append(std::string_view bytes);

   private:
    Scratch& scratch_;
    ScratchRange end_;
  };

  explicit Scratch(std::string directory) : directory_(std::move(directory)) {}

  void read(const ScratchRange& range, char* into) { file(range.file).read(range.offset, {into, range.size}); }
  void discard(const ScratchRange& range) { file(range.file).discard(range.offset, range.size); }

 private:
  const ScratchFile& file(std::uint32_t index);

  const std::string directory_;
  std::mutex mutex_;
  std::deque<ScratchFile> files_;
  std::vector<ScratchRange> free_ends_;  ///< Where each file without a writer ends.
};

}  // namespace mr::detail
