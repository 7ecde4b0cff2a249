#pragma once

#include <fmt/core.h>

#include <random>

namespace mr::detail {

/// 32 bits from the system.
inline std::uint32_t random_bits() { return std::random_device("getentropy")(); }

/// 128 bits that nobody can guess, in hex.
inline std::string random_token() {
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random_bits(), random_bits(), random_bits(), random_bits());
}

}  // namespace mr::detail
