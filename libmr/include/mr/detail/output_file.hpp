/// What the typed writer of an output gets from the engine.
#pragma once

#include <mr/compression.hpp>
#include <mr/detail/byte_sink.hpp>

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

  const std::uint32_t task;
  const std::uint32_t tasks;
  const Compression compression;  ///< That of --compress.
  std::string folder;             ///< For files that are created from now on.
};

}  // namespace mr::detail
