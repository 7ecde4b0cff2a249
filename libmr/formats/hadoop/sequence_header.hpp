#pragma once

#include <mr/config.hpp>
#include <mr/detail/file_writers.hpp>

#include "formats/file_cursor.hpp"

namespace mr::detail {

struct SequenceHeader {
  static constexpr std::string_view kMagic = "SEQ\x06";
  /// A sync is these, and then the marker.
  static constexpr std::string_view kSyncEscape = "\xFF\xFF\xFF\xFF";
  static constexpr std::size_t kMarkerBytes = 16;

  /// Moves past it. Throws Error if it is none, or names what libmr lacks.
  static SequenceHeader read(FileCursor& file);
  [[nodiscard]] std::string bytes() const;

  [[nodiscard]] bool has_blocks() const {
    return layout.compression != Compression::none && !layout.compress_each_record;
  }
  [[nodiscard]] std::string sync() const { return std::string(kSyncEscape) + marker; }

  SequenceLayout layout;
  Settings metadata{};
  std::string marker{};
};

/// Each moves past what it returns. Throws Error if that is cut short or negative.
std::size_t read_vint_size(FileCursor& file);
/// A vint and that many bytes, which are valid until the next read.
std::string_view read_sized(FileCursor& file);

}  // namespace mr::detail
