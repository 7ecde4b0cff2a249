#pragma once

#include <fmt/format.h>
#include <kj/encoding.h>

namespace mr::detail {

/// JSON cannot hold bytes that are no UTF-8, so such text is written as a C string literal.
inline std::string json_text(std::string_view text) {
  return kj::encodeUtf32({text.data(), text.size()}).hadErrors ? fmt::format("{:?}", text) : std::string(text);
}

}  // namespace mr::detail
