#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/pipe.hpp>

namespace mr {

// As in Hadoop, a quote also ends a word. Unlike there, '' is an empty one.
Command::Command(std::string_view line) {
  for (std::size_t at = 0; (at = line.find_first_not_of(' ', at)) != std::string_view::npos;) {
    const bool is_quoted = line[at] == '\'' || line[at] == '"';
    const std::size_t start = is_quoted ? at + 1 : at;
    const std::size_t end = is_quoted ? line.find(line[at], start) : line.find_first_of(" '\"", start);
    if (is_quoted && end == std::string_view::npos)
      throw UsageError(fmt::format("the command {} has a quote that is not closed.", detail::in_quotes(line)));
    words.emplace_back(line.substr(start, end - start));
    at = is_quoted ? end + 1 : end;
  }
  if (words.empty()) throw UsageError("a command cannot be empty.");
}

}  // namespace mr
