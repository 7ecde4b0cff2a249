#include "formats/file_writer.hpp"

#include <fcntl.h>

namespace mr::detail {
namespace {

constexpr std::size_t kBufferBytes = 256 << 10;
/// Writeback starts this often, so that little is left for the closing sync.
constexpr std::uint64_t kWritebackBytes = 8 << 20;

}  // namespace

FileWriter::FileWriter(const std::string& path, std::string name, Compression codec, TaskMemory& memory, Pulse& pulse,
                       std::function<void(std::uint64_t)> finished)
    : file_(path, O_WRONLY | O_CREAT | O_EXCL, std::move(name)),
      buffer_(memory.allocate(kBufferBytes)),
      compressor_(make_compressor(codec)),
      pulse_(pulse),
      finished_(std::move(finished)) {
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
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
  file_.write_at(written_, bytes);
  written_ += bytes.size();
  if (written_ - written_back_ < kWritebackBytes) return;
  file_.start_writeback(written_back_, written_ - written_back_);
  written_back_ = written_;
}

void FileWriter::finish() {
  flush(true);
  file_.sync();
  finished_(written_);
}

}  // namespace mr::detail
