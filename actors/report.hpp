#pragma once

#include <cstdio>
#include <string>

namespace mr::actors {

/// A closed or full stream changes nothing about how a job ended.
inline void report(const std::string& text, std::FILE* to = stderr) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), to));
}

}  // namespace mr::actors
