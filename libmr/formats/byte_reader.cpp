#include "formats/byte_reader.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <condition_variable>
#include <cstring>
#include <thread>
#include <utility>

#include "codecs/codec.hpp"
#include "formats/content.hpp"

namespace mr::detail {
namespace {

/// Input that is taken from its front.
class Intake {
 public:
  explicit Intake(ByteReader& source) : source_(source) {}

  /// Tries to have `wanted` bytes. False if there are none.
  bool top_up(std::size_t wanted) {
    constexpr std::size_t kStep = 128 << 10;
    while (bytes.size() < wanted && !is_at_end_) {
      const std::size_t kept = bytes.size();
      if (kept != 0) std::memmove(buffer_.data(), bytes.data(), kept);
      buffer_.resize(std::max(buffer_.size(), kept + kStep));
      const std::size_t count = source_.read(std::span(buffer_).subspan(kept));
      bytes = {buffer_.data(), kept + count};
      is_at_end_ = count == 0;
    }
    return !bytes.empty();
  }

  std::string_view bytes;

 private:
  ByteReader& source_;
  std::string buffer_;
  bool is_at_end_ = false;
};

class DecompressedBytes final : public ByteReader {
 public:
  DecompressedBytes(ByteReader& stored, Compression codec, std::atomic<std::size_t>& window)
      : in_(stored), codec_(codec), streams_(make_decompressor(codec)), window_(window) {}

  std::size_t read(std::span<char> into) override {
    std::span<char> out = into;
    while (out.size() == into.size()) {
      if (state_ == State::ended && !start_stream()) return 0;
      if (!in_.top_up(streams_->input_wanted()) && state_ == State::may_end) return 0;
      const std::size_t before = in_.bytes.size();
      const std::size_t wanted = streams_->input_wanted();
      state_ = streams_->step(in_.bytes, out);
      if (state_ != State::ended && in_.bytes.size() == before && out.size() == into.size() &&
          streams_->input_wanted() == wanted)
        throw Error(fmt::format("the {} data ends early: the file is truncated.", codec_name(codec_)));
    }
    given_ += into.size() - out.size();
    window_ = std::min(given_, streams_->window());
    return into.size() - out.size();
  }

 private:
  using State = Decompressor::State;

  /// False if the file has ended, apart from the zeros that gzip and xz data may be padded with.
  bool start_stream() {
    const bool is_first = !std::exchange(has_started_, true);
    const bool may_be_padded = codec_ == Compression::gzip || codec_ == Compression::xz;
    while (!is_first && may_be_padded && in_.top_up(1) && in_.bytes.front() == 0) in_.bytes.remove_prefix(1);
    if (!in_.top_up(1) && !is_first) return false;
    if (!is_first && codec_ == Compression::gzip && in_.bytes.front() != '\x1F')
      throw Error("other data follows the gzip data.");
    streams_->restart();
    state_ = State::within_stream;
    return true;
  }

  Intake in_;
  Compression codec_;
  std::unique_ptr<Decompressor> streams_;
  std::atomic<std::size_t>& window_;
  std::size_t given_ = 0;
  State state_ = State::ended;
  bool has_started_ = false;
};

class RecodedBytes final : public ByteReader {
 public:
  RecodedBytes(ByteReader& text, const std::string& encoding)
      : in_(text), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw UsageError(fmt::format("there is no encoding {:?}.\n`iconv -l` lists them.", encoding));
  }
  ~RecodedBytes() override { iconv_close(converter_); }

  /// `into` has room for any character.
  std::size_t read(std::span<char> into) override {
    constexpr std::size_t kLongestCharacter = 16;
    char* to = into.data();
    std::size_t room = into.size();
    while (room == into.size() && in_.top_up(kLongestCharacter)) {
      char* from = const_cast<char*>(in_.bytes.data());
      std::size_t left = in_.bytes.size();
      iconv(converter_, &from, &left, &to, &room);
      // What comes before a bad character is given out first, so that the error names its line.
      if (left == in_.bytes.size()) throw Error(fmt::format("the text is not valid {}.", encoding_));
      in_.bytes = {from, left};
    }
    if (room == into.size()) iconv(converter_, nullptr, nullptr, &to, &room);
    return into.size() - room;
  }

 private:
  Intake in_;
  std::string encoding_;
  iconv_t converter_;
};

class BytesReadAhead final : public ByteReader {
 public:
  explicit BytesReadAhead(ByteReader& slow)
      : thread_([this, &slow](const std::stop_token& stop) { produce(stop, slow); }) {}

  std::size_t read(std::span<char> into) override {
    if (unread_.empty()) {
      std::unique_lock lock(mutex_);
      released_ = taken_;
      changed_.notify_all();
      changed_.wait(lock, [this] { return filled_ > taken_ || has_ended_; });
      if (filled_ == taken_ && failure_) std::rethrow_exception(failure_);
      if (filled_ > taken_) unread_ = contents_[taken_++ % kBuffers];
    }
    const std::size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  static constexpr std::size_t kBuffers = 4;
  static constexpr std::size_t kBufferSize = 256 << 10;

  void produce(const std::stop_token& stop, ByteReader& slow) {
    std::unique_lock lock(mutex_);
    while (!has_ended_ && changed_.wait(lock, stop, [this] { return filled_ < released_ + kBuffers; })) {
      const std::span<char> buffer = std::span(memory_).subspan(filled_ % kBuffers * kBufferSize, kBufferSize);
      lock.unlock();
      std::size_t size = 0;
      std::size_t count = 0;
      std::exception_ptr failure;
      try {
        while (size < buffer.size() / 2 && (count = slow.read(buffer.subspan(size))) != 0) size += count;
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (size != 0) contents_[filled_++ % kBuffers] = {buffer.data(), size};
      failure_ = failure;
      has_ended_ = failure || count == 0;
      changed_.notify_all();
    }
  }

  std::string memory_ = std::string(kBuffers * kBufferSize, '\0');
  std::string_view unread_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::array<std::string_view, kBuffers> contents_;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace

StoredBytes::StoredBytes(const InputFile& input, Pulse& pulse, ReadAhead ahead)
    : file_(store_of(input.path).open(input, pulse, ahead)), pulse_(pulse) {
  check_unchanged();
}

std::size_t StoredBytes::read(std::span<char> into) {
  pulse_.check();
  const bool is_in_start = offset < start_.size();
  const std::size_t count = is_in_start        ? start_.copy(into.data(), into.size(), offset)
                            : is_all_in_start_ ? 0
                                               : file_->read_at(offset, into);
  offset += count;
  return count;
}

Compression StoredBytes::sniff_codec(Compression by_name) {
  std::array<char, kTellingBytes> bytes{};
  while (start_.size() < bytes.size() && !is_all_in_start_) {
    const std::size_t count = file_->read_at(start_.size(), std::span(bytes).subspan(start_.size()));
    start_.append(bytes.data() + start_.size(), count);
    is_all_in_start_ = count == 0;
  }
  const Compression by_content = compression_by_content(start_);
  return by_content == Compression::none ? by_name : by_content;
}

std::unique_ptr<ByteReader> decompressed(ByteReader& stored, Compression codec, std::atomic<std::size_t>& window) {
  return std::make_unique<DecompressedBytes>(stored, codec, window);
}
std::unique_ptr<ByteReader> as_utf8(ByteReader& text, const std::string& encoding) {
  return std::make_unique<RecodedBytes>(text, encoding);
}
std::unique_ptr<ByteReader> read_ahead(ByteReader& slow) { return std::make_unique<BytesReadAhead>(slow); }

}  // namespace mr::detail
