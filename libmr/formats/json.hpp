#pragma once

#include <mr/detail/json.hpp>

namespace mr::detail {

/// Parses those lines, which outlive it.
std::unique_ptr<JsonSource> make_json_source(BatchSource<std::string_view>& lines, std::vector<std::string> fields);

}  // namespace mr::detail
