#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/byte_sink.hpp>

#include "memory/task_memory.hpp"
#include "storage/file.hpp"

namespace mr::detail {

/// Writes a new text file through a buffer.
class TextWriter final : public ByteSink {
 public:
  /// Errors are reported under `name`.
  TextWriter(const std::string& path, std::string name, TaskMemory& memory, Pulse& pulse);

  /// Makes the file durable and returns its size.
  std::uint64_t finish();

 private:
  void make_room(std::size_t size) override;

  File file_;
  Buffer buffer_;
  Pulse& pulse_;
  std::uint64_t written_ = 0;
  std::uint64_t written_back_ = 0;
};

}  // namespace mr::detail
