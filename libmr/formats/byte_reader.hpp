#pragma once

#include <memory>

#include "storage/input_files.hpp"

namespace mr::detail {

/// An input file's content, decompressed, in order.
class ByteReader {
 public:
  ByteReader() = default;
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  virtual ~ByteReader() = default;

  /// Returns how many bytes were read, which is 0 only at the end. Throws Error if the content is damaged.
  virtual std::size_t read(std::span<char> into) = 0;
};

/// A file's bytes as they are stored.
class StoredBytes final : public ByteReader {
 public:
  StoredBytes(const InputFile& input, std::uint64_t offset, Pulse& pulse);

  std::size_t read(std::span<char> into) override;

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// Throws if the file is not the one that the job began with.
  void check_unchanged() const;

 private:
  const InputFile& input_;
  File file_;
  std::uint64_t offset_;
  Pulse& pulse_;
};

/// Reads all the gzip members that follow each other in `compressed`.
std::unique_ptr<ByteReader> gunzip(ByteReader& compressed);

}  // namespace mr::detail
