#include "formats/file_cursor.hpp"

#include <fmt/core.h>
#include <mr/detail/bytes.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include "codecs/codec.hpp"

std::optional<std::string_view> mr::FileSlice::read_line() {
  std::string_view bytes = peek(1);
  if (bytes.empty()) return std::nullopt;
  std::size_t end = bytes.find('\n');
  for (std::size_t searched = 0; end == std::string_view::npos && bytes.size() != searched;) {
    searched = bytes.size();
    end = (bytes = peek(searched + 1)).find('\n', searched);
  }
  const std::string_view line = bytes.substr(0, end);
  skip(std::min(line.size() + 1, bytes.size()));
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

namespace mr::detail {
namespace {

constexpr std::size_t kReadBytes = 256 << 10;  // Stays in the second-level cache.

}  // namespace

FileCursor::FileCursor(Segment segment, TaskMemory& memory, Pulse& pulse)
    : segment_(std::move(segment)),
      memory_(memory),
      stored_(file(), pulse,
              {file().is_plain() ? segment_.end : Segment::kToTheEnd, memory.limits().slot_bytes / 8, &memory}),
      buffer_(memory.allocate(kReadBytes + kReadBytes / 4)),
      unread_(buffer_.view().substr(0, 0)) {
  if (file().is_text) follow_content();
  if (!is_at_end_) open_layers();
}

/// A file that turns out to be compressed was cut as if it were not, so its first segment takes all of it.
void FileCursor::follow_content() {
  const Compression codec = stored_.sniff_codec(file().compression);
  if (std::exchange(segment_.file.compression, codec) == codec) return;
  is_at_end_ = std::exchange(segment_.start, 0) != 0;
  segment_.end = is_at_end_ ? 0 : Segment::kToTheEnd;
}

/// A long window counts as a large record does. The usual ones have to fit any budget.
void FileCursor::admit_window() {
  constexpr std::size_t kSmallWindow = 3 << 20;
  constexpr std::size_t kUsualWindow = 16 << 20;
  const std::size_t window = window_;
  if (window <= kSmallWindow) return;
  if (window > std::max(memory_.limits().budget / 2, kUsualWindow)) {
    throw Error(
        fmt::format("its {} data needs a window of over {} MiB, and may have half of --memory.\nRaise --memory, or "
                    "compress it with a shorter window.",
                    codec_name(file().compression), window >> 20));
  }
  memory_.admit_record(window);
}

void FileCursor::open_layers() {
  const InputFile& input = segment_.file;
  const auto last = [this]() -> ByteReader& { return layers_.empty() ? stored_ : *layers_.back(); };
  if (input.compression != Compression::none) layers_.push_back(decompressed(last(), input.compression, window_));
  if (!input.encoding.empty()) layers_.push_back(as_utf8(last(), input.encoding));
  // A thread that waited for a pipe could not be ended.
  if (!layers_.empty() && !input.is_stream && input.version.size > kReadBytes) layers_.push_back(read_ahead(last()));
}

void FileCursor::close_layers() {
  while (!layers_.empty()) layers_.pop_back();
}

void FileCursor::seek(std::uint64_t offset) {
  if (offset < offset_ || (file().is_plain() && offset - offset_ > unread_.size())) {
    if (file().is_stream) throw Error("a pipe cannot be read twice.");
    close_layers();
    stored_.offset = offset_ = file().is_plain() ? std::min(offset, file().version.size) : 0;
    open_layers();
    unread_ = buffer_.view().substr(0, 0);
    is_at_end_ = false;
  }
  while (offset_ < offset && !peek(1).empty()) skip(offset - offset_);
}

std::size_t FileCursor::size_limit() const {
  constexpr std::size_t kLargestUsualBlock = 8 << 20;
  return std::max(memory_.limits().max_record, kLargestUsualBlock) + kReadBytes;
}

bool FileCursor::holds_little() const {
  return buffer_.size() < 2 * kReadBytes && layers_.empty() && !is_in_s3(file().path);
}

void FileCursor::fill(std::size_t wanted) {
  ByteReader& source = layers_.empty() ? stored_ : *layers_.back();
  if (wanted > size_limit()) memory_.limits().check_record(wanted);
  while (unread_.size() < wanted && !is_at_end_) {
    const std::size_t size = unread_.size();
    // It grows with what is really there, not with what a damaged length asks for.
    if (buffer_.size() <= size + kReadBytes) {
      if (size > 2 * kReadBytes) memory_.admit_record(size);
      const Buffer outgrown =
          std::exchange(buffer_, memory_.allocate(std::min(2 * size, size_limit()) + 2 * kReadBytes));
      std::memcpy(buffer_.data(), unread_.data(), size);
    } else if (unread_.data() != buffer_.data()) {
      std::memmove(buffer_.data(), unread_.data(), size);
    }
    unread_ = {buffer_.data(), size};
    constexpr std::size_t kSlack = 256;
    const std::size_t asked =
        std::min(std::exchange(expected_, std::nullopt).value_or(kReadBytes) + kSlack, kReadBytes);
    const std::size_t count = source.read({buffer_.data() + size, asked});
    unread_ = {buffer_.data(), size + count};
    buffer_.data()[unread_.size()] = 0;
    is_at_end_ = count == 0;
    admit_window();
  }
}

std::string_view FileCursor::peek_exactly(std::size_t size) {
  if (unread_.size() < size &&
      ((file().is_plain() && offset_ + size > file().version.size) || peek(size).size() < size))
    throw Error("the file ends within a record: it is truncated or damaged.");
  return unread_.substr(0, size);
}

bool FileCursor::find(std::string_view pattern, std::uint64_t limit) {
  while (offset_ < limit && peek(pattern.size()).size() >= pattern.size()) {
    const auto* const found =
        static_cast<const char*>(memmem(unread_.data(), unread_.size(), pattern.data(), pattern.size()));
    skip(found != nullptr ? static_cast<std::size_t>(found - unread_.data()) : unread_.size() + 1 - pattern.size());
    if (found != nullptr) return offset_ < limit;
  }
  return false;
}

void FileCursor::append_line_end() {
  store(buffer_.data() + (unread_.end() - buffer_.data()), std::uint16_t{'\n'});
  unread_ = {unread_.data(), unread_.size() + 1};
}

double FileCursor::share_before(std::uint64_t offset) const {
  const std::uint64_t size = file().is_plain() ? file().version.size : file().content_size;
  const std::uint64_t done = size != 0 ? std::max(offset, start()) - start() : stored_.offset.load();
  const std::uint64_t all = size != 0 ? std::min(end(), std::max(size, start())) - start() : file().version.size;
  return all == 0 ? 0 : std::min(1.0, static_cast<double>(done) / static_cast<double>(all));
}

std::uint64_t FileCursor::finish() const {
  stored_.check_unchanged();
  if (file().is_stream) return stored_.offset;
  if (!file().is_plain()) return end() == Segment::kToTheEnd ? file().version.size : 0;
  return std::min(file().version.size, end()) - start();
}

}  // namespace mr::detail
