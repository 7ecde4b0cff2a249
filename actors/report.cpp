#include "report.hpp"

#include "process/spawn.hpp"

namespace mr::actors {

void report(const std::string& text, std::FILE* to) {
  const detail::NoBrokenPipeSignal no_signal;
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), to));
  static_cast<void>(std::fflush(to));
}

}  // namespace mr::actors
