/// Tells from its first bytes what a file holds.
#pragma once

#include <mr/compression.hpp>
#include <mr/input.hpp>

namespace mr::detail {

/// Enough for each test here.
inline constexpr std::size_t kTellingBytes = 512;

/// The codec whose data begins so. Hadoop's frames of lz4 and Snappy do not say what they are.
Compression compression_by_content(std::string_view start);

/// Passes over a byte order mark. Throws Error if the file is plainly no UTF-8 text, and says what it is.
void check_start_of_text(FileSlice& file);

}  // namespace mr::detail
