#include <fmt/format.h>
#include <mr/error.hpp>

#include <algorithm>
#include <array>

#include "codecs/codec.hpp"

namespace mr {
namespace {

struct CodecNames {
  Compression codec;
  std::string_view name;
  std::string_view suffix;
  std::string_view hadoop_class;
};

/// In the order of the enum.
constexpr std::array<CodecNames, 8> kCodecs{{{Compression::none, "none", "", ""},
                                             {Compression::gzip, "gzip", ".gz", "GzipCodec"},
                                             {Compression::bzip2, "bzip2", ".bz2", "BZip2Codec"},
                                             {Compression::zstd, "zstd", ".zst", "ZStandardCodec"},
                                             {Compression::lz4, "lz4", ".lz4", "Lz4Codec"},
                                             {Compression::snappy, "snappy", ".snappy", "SnappyCodec"},
                                             {Compression::deflate, "deflate", ".deflate", "DefaultCodec"},
                                             {Compression::xz, "xz", ".xz", ""}}};
constexpr std::string_view kCodecPackage = "org.apache.hadoop.io.compress.";

const CodecNames& names_of(Compression codec) { return kCodecs.at(static_cast<std::size_t>(codec)); }

template <class Matches>
Compression first_codec(Matches matches) {
  const auto found = std::find_if(kCodecs.begin() + 1, kCodecs.end(), matches);
  return found == kCodecs.end() ? Compression::none : found->codec;
}

}  // namespace

Compression compression_named(std::string_view name) {
  const Compression codec =
      first_codec([&](const CodecNames& names) { return name == names.name || name == names.suffix.substr(1); });
  if (codec == Compression::none && name != "none")
    throw UsageError("a codec is gzip, bzip2, zstd, lz4, snappy, deflate, xz or none.");
  return codec;
}

namespace detail {

std::string_view codec_name(Compression codec) { return names_of(codec).name; }
std::string_view suffix_of(Compression codec) { return names_of(codec).suffix; }
std::string hadoop_class_of(Compression codec) {
  if (names_of(codec).hadoop_class.empty())
    throw UsageError(fmt::format("Hadoop has no codec {}, so its files cannot be written with it.", codec_name(codec)));
  return std::string(kCodecPackage).append(names_of(codec).hadoop_class);
}

Compression compression_of_file(const std::string& path) {
  for (const std::string_view suffix : {".zip", ".lzo", ".7z", ".br"}) {
    if (path.ends_with(suffix))
      throw Error(
          fmt::format("{}: libmr does not read {} files.\nDecompress it, or pipe it in as /dev/stdin.", path, suffix));
  }
  return first_codec([&](const CodecNames& names) { return path.ends_with(names.suffix); });
}

Compression compression_of_class(std::string_view name) {
  if (name == std::string(kCodecPackage) + "DeflateCodec") return Compression::deflate;
  const Compression codec = first_codec(
      [&](const CodecNames& names) { return !names.hadoop_class.empty() && name == hadoop_class_of(names.codec); });
  if (codec == Compression::none) throw Error(fmt::format("libmr does not have the codec {:?}.", name));
  return codec;
}

}  // namespace detail
}  // namespace mr
