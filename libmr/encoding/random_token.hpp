#pragma once

#include <fmt/core.h>

#include <random>

namespace mr::detail {

/// 128 bits that nobody can guess, in hex.
inline std::string random_token() {
  std::random_device random("getentropy");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace mr::detail
