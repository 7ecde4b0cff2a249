#pragma once

#include <mr/mr.hpp>
#include <unistd.h>

namespace mr::test {

struct Search {
  std::vector<std::string> needles;
  std::optional<std::size_t> longest;
};

/// Its plan has a step for each needle, so its shape depends on the argument.
inline void search(Job& job, const Search& wanted) {
  Dataset<std::string_view> lines = job.read_lines(job.inputs());
  for (const std::string& needle : wanted.needles) {
    lines = lines.filter([&needle](std::string_view line) { return line.find(needle) != std::string_view::npos; });
  }
  lines.filter([&wanted](std::string_view line) { return line.size() <= wanted.longest.value_or(line.size()); })
      .write_text(job.output());
}

inline void differs_by_process(Job& job) {
  job.read_lines(job.inputs()).write_text(job.output() + std::to_string(getpid()));
}

}  // namespace mr::test
