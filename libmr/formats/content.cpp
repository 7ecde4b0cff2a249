#include "formats/content.hpp"

#include <fmt/core.h>
#include <mr/detail/bytes.hpp>
#include <mr/error.hpp>

#include <algorithm>
#include <array>

#include "codecs/codec.hpp"
#include "formats/hadoop/sequence_header.hpp"
#include "formats/records/record_reader.hpp"

namespace mr::detail {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

struct OtherFormat {
  std::string_view magic;
  std::string_view name;
  std::string_view remedy;
  std::size_t offset = 0;
};

constexpr std::string_view kUnpack = "Unpack it, or pipe its files in as /dev/stdin.";
constexpr std::string_view kDecompress = "Decompress it, or pipe it in as /dev/stdin.";
constexpr std::string_view kExport = "Export it as CSV or JSON Lines.";
constexpr std::string_view kLeaveOut = "Leave it out of the input.";
constexpr std::string_view kPrint = "`mr cat` prints it as text.";

constexpr std::array<OtherFormat, 27> kOtherFormats{{
    {"ustar", "a tar archive", kUnpack, 257},
    {"PK\3\4", "a zip archive or a spreadsheet", "Unpack it, or export it as CSV."},
    {"PK\5\6", "an empty zip archive", kLeaveOut},
    {"7z\xBC\xAF\x27\x1C", "a 7z archive", kUnpack},
    {"Rar!\x1A\7", "a RAR archive", kUnpack},
    {"07070", "a cpio archive", kUnpack},
    {"\xC7\x71", "a cpio archive", kUnpack},
    {"PAR1", "a Parquet file", kExport},
    {"PARE", "an encrypted Parquet file", kExport},
    {"ORC", "an ORC file", kExport},
    {"Obj\1", "an Avro file", kExport},
    {"ARROW1", "an Arrow file", kExport},
    {"SQLite format 3", "an SQLite database", kExport},
    {"\xD0\xCF\x11\xE0", "an Excel or other Office file", kExport},
    {"\x89LZO", "lzop data", kDecompress},
    {"\x1F\x9D", "compress (.Z) data", kDecompress},
    {"LZIP\1", "lzip data", kDecompress},
    {"\x5D\0\0"sv, "lzma data", kDecompress},
    {"sNaPpY", "Snappy's own stream format", kDecompress, 4},
    {"\2\x21\x4C\x18", "lz4's legacy format", kDecompress},
    {"\x89PNG", "a PNG image", kLeaveOut},
    {"\xFF\xD8\xFF", "a JPEG image", kLeaveOut},
    {"\177ELF", "a program", kLeaveOut},
    {"RCF\1", "an RCFile", kExport},
    {"\x89HDF", "an HDF5 file", kExport},
    {SequenceHeader::kMagic, "a SequenceFile", kPrint},
    // A copy that was made as text has lost the magic's line end.
    {kRecordFileMagic.substr(0, kRecordFileMagic.find('\r')), "a record file", kPrint},
}};

/// A text may begin with the letters of a magic, but has no such byte. Hive's delimiters are 1 to 3.
bool has_binary_byte(std::string_view text) {
  return std::ranges::any_of(text,
                             [](unsigned char c) { return c == 0 || (c > 3 && c < ' ' && (c < '\t' || c > '\r')); });
}

bool is_of_format(std::string_view start, const OtherFormat& format) {
  const auto is_letter = [](unsigned char c) { return c < 0x7F; };
  return start.size() > format.offset && start.substr(format.offset).starts_with(format.magic) &&
         (has_binary_byte(start) || (format.magic.size() > 2 && !std::ranges::all_of(format.magic, is_letter)));
}

/// Without a byte order mark, UTF-16 of Latin text has a zero in every other byte.
bool is_utf16(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return true;
  const auto alternates = [&](std::size_t zeros) {
    for (std::size_t i = 0; i < start.size(); ++i) {
      if ((start[i] == 0) != (i % 2 == zeros)) return false;
    }
    return true;
  };
  return start.size() >= 6 && start.size() % 2 == 0 && (alternates(0) || alternates(1));
}

/// Text can begin as zlib's two bytes do, so the rest has to inflate too.
bool is_zlib(std::string_view start) try {
  constexpr std::string_view kLevels = "\x01\x5E\x9C\xDA";
  if (start.size() < 2 || start[0] != 'x' || kLevels.find(start[1]) == std::string_view::npos) return false;
  const bool is_cut = start.size() == kTellingBytes;
  const bool is_binary = has_binary_byte(start);
  // The most that those bytes can expand to.
  std::string room(1032 * kTellingBytes, '\0');
  std::span<char> out(room);
  const std::unique_ptr<Decompressor> inflater = make_decompressor(Compression::deflate);
  inflater->restart();
  return inflater->step(start, out) == Decompressor::State::ended || (is_cut && is_binary);
} catch (const Error&) {
  return false;
}

/// They begin with a plain length and a stored one, which fit each other.
bool is_in_hadoop_frames(std::string_view start) {
  constexpr std::uint32_t kLargestFrame = 1 << 20;
  if (start.size() <= 8) return false;
  const std::uint32_t plain = swap_bytes(load<std::uint32_t>(start.data()));
  const std::uint32_t stored = swap_bytes(load<std::uint32_t>(start.data() + 4));
  return plain != 0 && plain <= kLargestFrame && stored > plain / 256 && stored <= plain + plain / 6 + 32 &&
         (start.size() == kTellingBytes || start.size() >= 8 + stored);
}

void check_is_text(std::string_view start) {
  constexpr std::size_t kShortText = 12;
  if (is_utf16(start.substr(0, kShortText))) {
    throw Error(
        fmt::format("the file is UTF-16, and text is read as UTF-8.\nPass --encoding UTF-16{}, or save it as UTF-8.",
                    start[0] == 0   ? "BE"
                    : start[1] == 0 ? "LE"
                                    : ""));
  }
  if (const Compression codec = compression_by_content(start); codec != Compression::none)
    throw Error(fmt::format("it is compressed twice, the first time with {}.\n{}", codec_name(codec), kDecompress));
  for (const OtherFormat& format : kOtherFormats) {
    if (is_of_format(start, format))
      throw Error(fmt::format("this is {}, and the job reads text.\n{}", format.name, format.remedy));
  }
  if (is_in_hadoop_frames(start))
    throw Error("this is Hadoop's lz4 or snappy data, which does not say which.\nEnd its name in .lz4 or .snappy.");
}

}  // namespace

Compression compression_by_content(std::string_view start) {
  if (start.starts_with("\x1F\x8B\x08")) return Compression::gzip;
  if (start.starts_with("\xFD\x37zXZ")) return Compression::xz;
  if (start.starts_with(kLz4Magic)) return Compression::lz4;
  // pzstd begins with a frame that is to be skipped.
  if (start.starts_with("\x28\xB5\x2F\xFD") ||
      (start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1).starts_with("\x2A\x4D\x18")))
    return Compression::zstd;
  // The level, and then the mark of a block or of the end.
  if (start.size() >= 10 && start.starts_with("BZh") &&
      (start.substr(4).starts_with("1AY&SY") || start.substr(4).starts_with("\x17\x72\x45\x38\x50\x90")))
    return Compression::bzip2;
  return is_zlib(start) ? Compression::deflate : Compression::none;
}

void check_start_of_text(FileSlice& file) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  const std::string_view start = file.peek(kTellingBytes).substr(0, kTellingBytes);
  check_is_text(start);
  if (start.starts_with(kBom)) file.skip(kBom.size());
}

}  // namespace mr::detail
