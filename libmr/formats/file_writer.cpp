#include "formats/file_writer.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kBufferBytes = 256 << 10;

}  // namespace

FileWriter::FileWriter(const NewFileSpec& file, Compression codec, TaskMemory& memory, Pulse& pulse,
                       std::function<void(std::uint64_t)> finished)
    : file_(store_of(file.path).create(file, pulse)),
      buffer_(memory.allocate(kBufferBytes)),
      compressor_(make_compressor(codec)),
      pulse_(pulse),
      finished_(std::move(finished)) {
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
}

std::size_t FileWriter::memory_for(const std::string& directory, Compression codec) {
  constexpr std::size_t kUploadBytes = 1 << 20;
  return kBufferBytes + kBufferBytes / 4 + compressor_bytes(codec) + (is_in_s3(directory) ? kUploadBytes : 0);
}

void FileWriter::flush(bool is_last) {
  pulse_.check();
  std::string_view bytes(buffer_.data(), std::exchange(cursor_, buffer_.data()));
  flushed_ += bytes.size();
  if (compressor_) {
    compressed_.clear();
    compressor_->write(bytes, is_last, compressed_);
    bytes = compressed_;
  }
  file_->append(bytes);
  written_ += bytes.size();
}

void FileWriter::finish() {
  flush(true);
  file_->finish();
  finished_(written_);
}

}  // namespace mr::detail
