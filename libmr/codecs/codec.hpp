/// Compression, a stream at a time.
#pragma once

#include <mr/compression.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace mr::detail {

/// Of the frames of the lz4 program.
inline constexpr std::string_view kLz4Magic = "\x04\x22\x4D\x18";

std::string_view codec_name(Compression codec);
/// With its dot; empty for none.
std::string_view suffix_of(Compression codec);
/// Throws Error for the suffix of a codec that libmr lacks.
Compression compression_of_file(const std::string& path);

/// Throws UsageError for one that Hadoop lacks.
std::string hadoop_class_of(Compression codec);
/// Throws Error for one that libmr lacks.
Compression compression_of_class(std::string_view name);

/// Calls throw Error if the data is damaged.
class Decompressor {
 public:
  enum class State { within_stream, may_end, ended };

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Due before each stream.
  virtual void restart() = 0;
  /// How much input the next step should get in one piece, if there is as much.
  [[nodiscard]] virtual std::size_t input_wanted() const { return 1; }
  /// Takes what it can from the front of `in`, and fills `out` from its front.
  virtual State step(std::string_view& in, std::span<char>& out) = 0;
  /// How much of what it has given out it may keep, where the data chooses that. Only so much memory is touched.
  [[nodiscard]] virtual std::size_t window() const { return 0; }
};

std::unique_ptr<Decompressor> make_decompressor(Compression codec);

/// Appends all the streams of `stored` to `plain`. Throws Error if they are cut short, or make `plain` pass `limit`.
void decompress_all(Decompressor& codec, std::string_view stored, std::string& plain, std::size_t limit);

class Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  virtual ~Compressor() = default;

  /// Appends to `stored`. After the last bytes of a stream, the next call begins another.
  virtual void write(std::string_view plain, bool is_last, std::string& stored) = 0;
};

/// Null for none.
std::unique_ptr<Compressor> make_compressor(Compression codec);
/// About the most that one holds, with what it has written.
std::size_t compressor_bytes(Compression codec);

}  // namespace mr::detail
