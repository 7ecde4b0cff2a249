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

/// A worker's spill space. It keeps one nameless file for each writer at work at the same time, however
/// much is spilled, and leaves nothing behind, however the process ends. Throws ScratchError. Thread-safe.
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

  void read(const ScratchRange& range, char* into);
  void discard(const ScratchRange& range) { file(range.file).discard(range.offset, range.size); }

 private:
  const File& file(std::uint32_t index);

  const std::string directory_;
  std::mutex mutex_;
  std::deque<File> files_;
  std::vector<ScratchRange> free_ends_;  ///< Where each file without a writer ends.
};

}  // namespace mr::detail
