#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lzma.h>
#include <mr/detail/bytes.hpp>
#include <mr/error.hpp>
#include <snappy.h>
#include <zstd.h>

#include <utility>
#include <vector>

#include "codecs/codec.hpp"

namespace mr::detail {
namespace {

/// Lets `fill(room)` append to `stored` until it returns true. It leaves in `room` what it has not used.
template <class Fill>
void append_until(std::string& stored, std::size_t plain_size, Fill fill) {
  for (bool is_done = false; !is_done;) {
    const std::size_t size = stored.size();
    stored.resize(size + std::min<std::size_t>(plain_size / 2, 1 << 20) + 256);
    std::span<char> room = std::span(stored).subspan(size);
    is_done = fill(room);
    stored.resize(stored.size() - room.size());
  }
}

void check_compressed(bool succeeded) {
  if (!succeeded) throw Error("the output could not be compressed.");
}

class Deflater final : public Compressor {
 public:
  explicit Deflater(Compression codec) : wrapper_(codec == Compression::gzip ? IGZIP_GZIP : IGZIP_ZLIB) {
    isal_deflate_init(&stream_);
  }

  void write(std::string_view plain, bool is_last, std::string& stored) override {
    if (std::exchange(is_at_start_, is_last)) {
      isal_deflate_reset(&stream_);
      stream_.gzip_flag = wrapper_;
      stream_.level = 2;
      stream_.level_buf = workspace_.data();
      stream_.level_buf_size = static_cast<std::uint32_t>(workspace_.size());
    }
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(plain.data()));
    stream_.avail_in = static_cast<std::uint32_t>(plain.size());
    stream_.end_of_stream = is_last ? 1 : 0;
    append_until(stored, plain.size(), [&](std::span<char>& room) {
      stream_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
      stream_.avail_out = static_cast<std::uint32_t>(room.size());
      check_compressed(isal_deflate(&stream_) == COMP_OK);
      room = room.last(stream_.avail_out);
      return is_last ? stream_.internal_state.state == ZSTATE_END : stream_.avail_in == 0 && !room.empty();
    });
  }

 private:
  std::uint16_t wrapper_;
  isal_zstream stream_;
  std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
  bool is_at_start_ = true;
};

class Bzipper final : public Compressor {
 public:
  ~Bzipper() override { BZ2_bzCompressEnd(&stream_); }

  void write(std::string_view plain, bool is_last, std::string& stored) override {
    if (stream_.state == nullptr &&
        BZ2_bzCompressInit(&stream_, is_last && plain.size() < 90'000 ? 1 : 9, 0, 0) != BZ_OK)
      throw std::bad_alloc();
    if (plain.empty() && !is_last) return;
    stream_.next_in = const_cast<char*>(plain.data());
    stream_.avail_in = static_cast<unsigned>(plain.size());
    append_until(stored, plain.size(), [&](std::span<char>& room) {
      stream_.next_out = room.data();
      stream_.avail_out = static_cast<unsigned>(room.size());
      const int result = BZ2_bzCompress(&stream_, is_last ? BZ_FINISH : BZ_RUN);
      check_compressed(result >= 0);
      room = room.last(stream_.avail_out);
      return is_last ? result == BZ_STREAM_END : stream_.avail_in == 0;
    });
    if (is_last) BZ2_bzCompressEnd(&stream_);
  }

 private:
  bz_stream stream_{};
};

class Zstd final : public Compressor {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void write(std::string_view plain, bool is_last, std::string& stored) override {
    ZSTD_inBuffer from{plain.data(), plain.size(), 0};
    append_until(stored, plain.size(), [&](std::span<char>& room) {
      ZSTD_outBuffer to{room.data(), room.size(), 0};
      const std::size_t left = ZSTD_compressStream2(context_.get(), &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
      check_compressed(ZSTD_isError(left) == 0);
      room = room.subspan(to.pos);
      return is_last ? left == 0 : from.pos == from.size;
    });
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

class XzWriter final : public Compressor {
 public:
  ~XzWriter() override { lzma_end(&stream_); }

  void write(std::string_view plain, bool is_last, std::string& stored) override {
    // The usual level takes 94 MiB, and this one 9.
    constexpr std::uint32_t kLevel = 1;
    if (std::exchange(is_at_start_, is_last) && lzma_easy_encoder(&stream_, kLevel, LZMA_CHECK_CRC64) != LZMA_OK)
      throw std::bad_alloc();
    if (plain.empty() && !is_last) return;
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(plain.data());
    stream_.avail_in = plain.size();
    append_until(stored, plain.size(), [&](std::span<char>& room) {
      stream_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
      stream_.avail_out = room.size();
      const lzma_ret result = lzma_code(&stream_, is_last ? LZMA_FINISH : LZMA_RUN);
      check_compressed(result == LZMA_OK || result == LZMA_STREAM_END);
      room = room.last(stream_.avail_out);
      return is_last ? result == LZMA_STREAM_END : stream_.avail_in == 0;
    });
  }

 private:
  lzma_stream stream_{};
  bool is_at_start_ = true;
};

/// Hadoop's frames, of one chunk each.
class FrameWriter final : public Compressor {
 public:
  explicit FrameWriter(Compression codec) : codec_(codec) {}

  void write(std::string_view plain, bool is_last, std::string& stored) override {
    // Hadoop's readers have buffers of 256 KiB.
    const std::size_t chunk_bytes = codec_ == Compression::lz4 ? 261'100 : 218'422;
    is_empty_ = is_empty_ && plain.empty();
    for (std::string_view chunk; !(chunk = plain.substr(0, chunk_bytes)).empty(); plain.remove_prefix(chunk.size())) {
      const std::size_t start = stored.size();
      std::size_t size = snappy::MaxCompressedLength(chunk.size());  // LZ4's is less.
      stored.resize(start + 8 + size);
      if (codec_ == Compression::lz4) {
        size = static_cast<std::size_t>(LZ4_compress_default(chunk.data(), &stored[start + 8],
                                                             static_cast<int>(chunk.size()), static_cast<int>(size)));
      } else {
        snappy::RawCompress(chunk.data(), chunk.size(), &stored[start + 8], &size);
      }
      store(store(&stored[start], swap_bytes(static_cast<std::uint32_t>(chunk.size()))),
            swap_bytes(static_cast<std::uint32_t>(size)));
      stored.resize(start + 8 + size);
    }
    if (is_last && std::exchange(is_empty_, true)) stored.append(4, '\0');
  }

 private:
  Compression codec_;
  bool is_empty_ = true;
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Compression codec) {
  switch (codec) {
    case Compression::gzip:
    case Compression::deflate: return std::make_unique<Deflater>(codec);
    case Compression::bzip2: return std::make_unique<Bzipper>();
    case Compression::zstd: return std::make_unique<Zstd>();
    case Compression::lz4:
    case Compression::snappy: return std::make_unique<FrameWriter>(codec);
    case Compression::xz: return std::make_unique<XzWriter>();
    case Compression::none: break;
  }
  return nullptr;
}

std::size_t compressor_bytes(Compression codec) {
  if (codec == Compression::none) return 0;
  if (codec == Compression::xz) return 10 << 20;
  return codec == Compression::bzip2 ? 8 << 20 : codec == Compression::zstd ? 4 << 20 : 1 << 20;
}

}  // namespace mr::detail
