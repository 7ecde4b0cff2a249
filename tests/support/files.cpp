#include "support/files.hpp"

#include <algorithm>
#include <cmath>

#include "support/process.hpp"

namespace mr::test {

std::string gzip(std::string_view content) {
  const TempDir directory;
  return Process({"gzip", "-c", directory.write("content", content)}).finish().out;
}

std::size_t Random::skewed(std::size_t end) {
  return std::min(end - 1, static_cast<std::size_t>(
                               std::pow(static_cast<double>(end + 1), std::generate_canonical<double, 53>(engine_))) -
                               1);
}

std::string Random::text(std::size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[below(alphabet.size())];
  return text;
}

}  // namespace mr::test
