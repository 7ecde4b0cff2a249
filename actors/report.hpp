#pragma once

#include <cstdio>
#include <string>

namespace mr::actors {

/// A stream that is closed or full, or that nobody reads any more, ends neither a job nor a node.
void report(const std::string& text, std::FILE* to = stderr);

}  // namespace mr::actors
