#include "formats/text_writer.hpp"

#include <fcntl.h>

namespace mr::detail {
namespace {

constexpr std::size_t kBufferBytes = 256 << 10;
/// Writeback starts this often, so that little is left for the closing sync.
constexpr std::uint64_t kWritebackBytes = 8 << 20;

}  // namespace

TextWriter::TextWriter(const std::string& path, std::string name, TaskMemory& memory, Pulse& pulse)
    : file_(path, O_WRONLY | O_CREAT | O_EXCL, std::move(name)), buffer_(memory.allocate(kBufferBytes)), pulse_(pulse) {
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
}

void TextWriter::make_room(std::size_t /*size*/) {
  pulse_.check();
  const std::string_view text(buffer_.data(), std::exchange(cursor_, buffer_.data()));
  file_.write_at(written_, text);
  written_ += text.size();
  if (written_ - written_back_ < kWritebackBytes) return;
  file_.start_writeback(written_back_, written_ - written_back_);
  written_back_ = written_;
}

std::uint64_t TextWriter::finish() {
  make_room(0);
  file_.sync();
  return written_;
}

}  // namespace mr::detail
