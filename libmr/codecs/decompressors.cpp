#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <mr/detail/bytes.hpp>
#include <mr/error.hpp>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "codecs/codec.hpp"

namespace mr::detail {
namespace {

[[noreturn]] void fail_damaged(Compression codec) {
  throw Error(fmt::format("the {} data is damaged.", codec_name(codec)));
}

/// The libraries count in 32 bits.
unsigned at_most_1g(std::size_t size) { return static_cast<unsigned>(std::min<std::size_t>(size, 1 << 30)); }

class Inflater final : public Decompressor {
 public:
  explicit Inflater(Compression codec) : codec_(codec) { isal_inflate_init(&state_); }

  void restart() override {
    isal_inflate_reset(&state_);
    state_.crc_flag = codec_ == Compression::gzip ? ISAL_GZIP : ISAL_ZLIB;
    is_at_start_ = true;
  }

  /// ISA-L loses its place in a header that does not arrive in one piece.
  [[nodiscard]] std::size_t input_wanted() const override { return is_at_start_ ? 68 << 10 : 1; }

  State step(std::string_view& in, std::span<char>& out) override {
    const bool was_at_start = std::exchange(is_at_start_, false);
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = at_most_1g(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = at_most_1g(out.size());
    if (was_at_start && codec_ == Compression::gzip && !std::string_view("\x1F\x8B").starts_with(in.substr(0, 2)))
      throw Error("this is not gzip data.\nIf the file is plain text, rename it.");
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) fail_damaged(codec_);
    std::size_t taken = at_most_1g(in.size()) - state_.avail_in;
    if (codec_ == Compression::deflate && (state_.avail_out == 0 || state_.block_state == ISAL_BLOCK_FINISH))
      taken -= give_back(taken);
    in.remove_prefix(taken);
    out = out.subspan(at_most_1g(out.size()) - state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH ? State::ended : State::within_stream;
  }

 private:
  /// ISA-L reads further ahead than zlib's trailer reaches, and would swallow the start of the next stream.
  std::size_t give_back(std::size_t taken) {
    const auto bytes =
        static_cast<int>(std::min(taken, static_cast<std::size_t>(std::max(state_.read_in_length, 0) / 8)));
    if (bytes != 0) state_.read_in &= (std::uint64_t{1} << (state_.read_in_length -= 8 * bytes)) - 1;
    return static_cast<std::size_t>(bytes);
  }

  Compression codec_;
  inflate_state state_;
  bool is_at_start_ = true;
};

class Bunzipper final : public Decompressor {
 public:
  ~Bunzipper() override { BZ2_bzDecompressEnd(&stream_); }

  void restart() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  State step(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = at_most_1g(in.size());
    stream_.next_out = out.data();
    stream_.avail_out = at_most_1g(out.size());
    const int result = BZ2_bzDecompress(&stream_);
    if (result != BZ_OK && result != BZ_STREAM_END) fail_damaged(Compression::bzip2);
    in.remove_prefix(at_most_1g(in.size()) - stream_.avail_in);
    out = out.subspan(at_most_1g(out.size()) - stream_.avail_out);
    return result == BZ_STREAM_END ? State::ended : State::within_stream;
  }

 private:
  bz_stream stream_{};
};

class Unzstd final : public Decompressor {
 public:
  void restart() override {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  [[nodiscard]] std::size_t window() const override { return ZSTD_sizeof_DCtx(context_.get()); }

  State step(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0)
      throw Error(fmt::format("the zstd data cannot be read: {}.", ZSTD_getErrorName(result)));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return result == 0 ? State::ended : State::within_stream;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Unxz final : public Decompressor {
 public:
  ~Unxz() override { lzma_end(&stream_); }

  void restart() override {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  [[nodiscard]] std::size_t window() const override { return lzma_memusage(&stream_); }

  State step(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR) fail_damaged(Compression::xz);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    return result == LZMA_STREAM_END ? State::ended : State::within_stream;
  }

 private:
  lzma_stream stream_{};
};

/// Hadoop's frames: a plain length, and then chunks, each with its stored length, until that is reached.
class FrameReader final : public Decompressor {
 public:
  explicit FrameReader(Compression codec) : codec_(codec) {}

  void restart() override {
    pending_ = {};
    left_in_frame_ = 0;
    wanted_ = 4;
  }
  [[nodiscard]] std::size_t input_wanted() const override { return wanted_; }

  State step(std::string_view& in, std::span<char>& out) override {
    if (pending_.empty() && in.size() >= 4) {
      const std::size_t length = swap_bytes(load<std::uint32_t>(in.data()));
      if (left_in_frame_ == 0) {
        in.remove_prefix(4);
        if ((left_in_frame_ = length) == 0) return State::ended;
      } else if (length > kLargestChunk) {
        fail_damaged(codec_);
      } else if ((wanted_ = 4 + length) <= in.size()) {
        unpack(in.substr(4, length));
        in.remove_prefix(std::exchange(wanted_, 4));
      }
    }
    const std::size_t count = pending_.copy(out.data(), out.size());
    pending_.remove_prefix(count);
    out = out.subspan(count);
    return left_in_frame_ == 0 && pending_.empty() ? State::may_end : State::within_stream;
  }

 private:
  /// Hadoop's are 256 KiB by default.
  static constexpr std::size_t kLargestChunk = 8 << 20;

  void unpack(std::string_view chunk) {
    std::size_t size = std::min({left_in_frame_, kLargestChunk, 256 * chunk.size()});
    plain_.resize(std::max(plain_.size(), size));
    if (codec_ == Compression::lz4) {
      const int count =
          LZ4_decompress_safe(chunk.data(), plain_.data(), static_cast<int>(chunk.size()), static_cast<int>(size));
      if (count < 0) fail_damaged(codec_);
      size = static_cast<std::size_t>(count);
    } else if (const std::size_t room = size; !snappy::GetUncompressedLength(chunk.data(), chunk.size(), &size) ||
                                              size > room ||
                                              !snappy::RawUncompress(chunk.data(), chunk.size(), plain_.data())) {
      fail_damaged(codec_);
    }
    left_in_frame_ -= size;
    pending_ = {plain_.data(), size};
  }

  Compression codec_;
  std::string plain_;
  std::string_view pending_;
  std::size_t left_in_frame_ = 0;
  std::size_t wanted_ = 4;
};

/// A `.lz4` file is in Hadoop's frames, or in those of the lz4 program.
class Unlz4 final : public Decompressor {
 public:
  ~Unlz4() override { LZ4F_freeDecompressionContext(context_); }

  void restart() override {
    hadoop_.restart();
    is_standard_.reset();
  }
  [[nodiscard]] std::size_t input_wanted() const override { return hadoop_.input_wanted(); }

  State step(std::string_view& in, std::span<char>& out) override {
    if (!is_standard_) is_standard_ = in.starts_with(kLz4Magic);
    if (!*is_standard_) return hadoop_.step(in, out);
    if (context_ == nullptr && LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
    std::size_t taken = in.size();
    std::size_t given = out.size();
    const std::size_t result = LZ4F_decompress(context_, out.data(), &given, in.data(), &taken, nullptr);
    if (LZ4F_isError(result) != 0) fail_damaged(Compression::lz4);
    in.remove_prefix(taken);
    out = out.subspan(given);
    return result == 0 ? State::ended : State::within_stream;
  }

 private:
  FrameReader hadoop_{Compression::lz4};
  std::optional<bool> is_standard_;
  LZ4F_dctx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor(Compression codec) {
  switch (codec) {
    case Compression::gzip:
    case Compression::deflate: return std::make_unique<Inflater>(codec);
    case Compression::bzip2: return std::make_unique<Bunzipper>();
    case Compression::zstd: return std::make_unique<Unzstd>();
    case Compression::lz4: return std::make_unique<Unlz4>();
    case Compression::snappy: return std::make_unique<FrameReader>(codec);
    case Compression::xz: return std::make_unique<Unxz>();
    case Compression::none: break;
  }
  return nullptr;
}

void decompress_all(Decompressor& codec, std::string_view stored, std::string& plain, std::size_t limit) {
  using State = Decompressor::State;
  std::size_t size = plain.size();
  const std::size_t start = size;
  for (State state = State::ended; !stored.empty() || state == State::within_stream;) {
    if (state == State::ended) codec.restart();
    if (size == plain.size()) plain.resize(std::min(size + std::max(size - start, 2 * stored.size() + 64), limit + 1));
    std::span<char> out = std::span(plain).subspan(size);
    const std::size_t before = stored.size() + out.size();
    state = codec.step(stored, out);
    size = plain.size() - out.size();
    if (size > limit)
      throw Error(fmt::format(
          "compressed data expands past the limit of {} bytes.\nRaise --memory if the file is sound.", limit));
    if (stored.size() + out.size() == before && (state == State::within_stream || !stored.empty()))
      throw Error("compressed data ends early.");
  }
  plain.resize(size);
}

}  // namespace mr::detail
