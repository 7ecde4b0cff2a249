#pragma once

#include "streaming/protocol.hpp"

namespace mr::streaming {

/// The partition of a key, given their number.
using Partitioner = std::function<std::uint32_t(std::string_view, std::uint32_t)>;

/// `-reducer aggregate`: from pairs of "FUNCTION:id" and a value, to those of the id and the function's result.
KeyValues aggregate(KeyValues pairs, std::uint32_t reducers, const Partitioner& partitioner);

}  // namespace mr::streaming
