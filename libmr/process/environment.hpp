#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace mr::detail {

/// The value of an environment variable, unless it is unset or empty.
inline std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): libmr never sets one
  return value != nullptr && *value != 0 ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace mr::detail
