#pragma once

#include <string_view>

namespace mr {

/// Hadoop's codecs, and xz. `deflate` is zlib's format, and `lz4` and `snappy` are in Hadoop's own frames.
enum class Compression { none, gzip, bzip2, zstd, lz4, snappy, deflate, xz };

/// Reads one of those names. Throws UsageError for anything else.
Compression compression_named(std::string_view name);

}  // namespace mr
