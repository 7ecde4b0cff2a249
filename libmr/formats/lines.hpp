#pragma once

#include <mr/detail/line_source.hpp>

#include <vector>

namespace mr::detail {

/// Cuts pieces of text into lines.
class LineParser {
 public:
  explicit LineParser(LineSource& source) : source_(source) {}

  /// The lines of the next piece, without their endings; none at the end.
  std::span<const std::string_view> next_batch();

 private:
  LineSource& source_;
  std::vector<std::string_view> lines_;
  std::size_t count_ = 0;
};

}  // namespace mr::detail
