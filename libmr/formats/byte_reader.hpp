#pragma once

#include <memory>

#include "storage/store.hpp"

namespace mr::detail {

/// Bytes in order. Each kind of reader takes them from another, which outlives it.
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
  StoredBytes(const InputFile& input, Pulse& pulse, ReadAhead ahead = {});

  std::size_t read(std::span<char> into) override;

  /// The codec that its first bytes tell, or else `by_name`. They are kept, so that a pipe loses nothing.
  [[nodiscard]] Compression sniff_codec(Compression by_name);

  /// Throws if the file is not the one that the job began with.
  void check_unchanged() const { file_->check_unchanged(); }

  std::atomic<std::uint64_t> offset = 0;  ///< A thread that reads ahead moves it.

 private:
  std::unique_ptr<FileReader> file_;
  Pulse& pulse_;
  std::string start_;
  bool is_all_in_start_ = false;
};

/// Reads all the streams that follow each other in `stored`. It keeps `window` at the memory that its codec has filled.
std::unique_ptr<ByteReader> decompressed(ByteReader& stored, Compression codec, std::atomic<std::size_t>& window);

/// Throws UsageError if iconv does not know the encoding.
std::unique_ptr<ByteReader> as_utf8(ByteReader& text, const std::string& encoding);

/// Has another thread keep a little ahead.
std::unique_ptr<ByteReader> read_ahead(ByteReader& slow);

}  // namespace mr::detail
