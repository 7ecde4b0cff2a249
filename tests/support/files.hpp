#pragma once

#include <mr/testing/files.hpp>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace mr::test {

using namespace mr::testing;  // NOLINT(google-build-using-namespace)

/// What the gzip program makes of `content`.
std::string gzip(std::string_view content);

/// A seeded source of test data.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t end) { return bits() % end; }
  /// Below `end`, with small numbers as likely as large ones are in their order of magnitude.
  std::size_t skewed(std::size_t end);
  std::string text(std::size_t size, std::string_view alphabet);

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + below(choices.size()));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mr::test
