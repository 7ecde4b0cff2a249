/// What the typed writer of an output gets from the engine.
#pragma once

#include <mr/compression.hpp>
#include <mr/detail/batch_writer.hpp>

#include <memory>
#include <optional>
#include <string>

namespace mr::detail {

class OutputFile : public ByteSink {
 public:
  /// How many bytes it has been given.
  [[nodiscard]] virtual std::uint64_t offset() const = 0;
  /// Makes it durable and closes it. One that is not finished never appears.
  virtual void finish() = 0;
};

/// A task's part of an output, or of one folder of it.
class OutputPart {
 public:
  OutputPart(std::uint32_t task_number, std::uint32_t task_count, Compression default_compression)
      : task(task_number), tasks(task_count), compression(default_compression) {}
  OutputPart(const OutputPart&) = delete;
  OutputPart& operator=(const OutputPart&) = delete;
  virtual ~OutputPart() = default;

  /// A file named as the part, then `suffix`, then that of the codec.
  [[nodiscard]] virtual std::unique_ptr<OutputFile> create(const std::string& suffix, Compression codec) = 0;
  /// True if `-D name=true` was given.
  [[nodiscard]] virtual bool setting(std::string_view name) const = 0;

  const std::uint32_t task;
  const std::uint32_t tasks;
  const Compression compression;       ///< That of --compress.
  std::string folder;                  ///< For files that are created from now on.
  std::size_t writers_memory = 0;      ///< About how much its writers would hold if all were open. Each adds its own.
  std::uint64_t guarded_formulas = 0;  ///< CSV cells that were given an apostrophe.
};

/// Decides which of a task's folders have a file open while rows come. The rows of the others are written at the end.
class OpenFolders {
 public:
  OpenFolders() = default;
  OpenFolders(const OpenFolders&) = delete;
  OpenFolders& operator=(const OpenFolders&) = delete;
  virtual ~OpenFolders() = default;

  /// Open folders are numbered from 0 as they first come. One that gets no number never will.
  [[nodiscard]] virtual std::optional<std::size_t> number_of(std::string_view folder) = 0;
  /// For the rows of such folders, each with its folder as the key.
  [[nodiscard]] virtual BatchWriter& backlog() = 0;
  /// Ends the backlog. Null if it is empty.
  [[nodiscard]] virtual RecordStream* sorted_backlog() = 0;
};

}  // namespace mr::detail
