#pragma once

#include <mr/detail/output_file.hpp>

#include <functional>

#include "codecs/codec.hpp"
#include "memory/task_memory.hpp"
#include "storage/store.hpp"

namespace mr::detail {

/// Writes a new file through a buffer and a codec. It takes text, so `reserve` is for small sizes.
class FileWriter final : public OutputFile {
 public:
  /// `finished` gets the stored size.
  FileWriter(const NewFileSpec& file, Compression codec, TaskMemory& memory, Pulse& pulse,
             std::function<void(std::uint64_t)> finished);

  /// About the most that one holds.
  static std::size_t memory_for(const std::string& directory, Compression codec);

  [[nodiscard]] std::uint64_t offset() const override {
    return flushed_ + static_cast<std::uint64_t>(cursor_ - buffer_.data());
  }
  void finish() override;

 private:
  void make_room(std::size_t /*size*/) override { flush(false); }
  void flush(bool is_last);

  std::unique_ptr<NewFile> file_;
  Buffer buffer_;
  std::unique_ptr<Compressor> compressor_;
  std::string compressed_;
  Pulse& pulse_;
  std::function<void(std::uint64_t)> finished_;
  std::uint64_t flushed_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace mr::detail
