#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace mr {

/// What to read. Each pattern is a file, a directory, a glob or a comma list of those; see docs/formats.md.
struct Input {
  // NOLINTBEGIN(google-explicit-constructor): a path is an Input.
  Input(std::string pattern) : patterns{std::move(pattern)} {}
  Input(const char* pattern) : patterns{pattern} {}
  Input(std::vector<std::string> all) : patterns(std::move(all)) {}
  Input(std::initializer_list<std::string> all) : patterns(all) {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<std::string> patterns;
};

/// What a job leaves unset here, its user can set with `-D csv.delimiter=` and `-D csv.header=`.
struct CsvOptions {
  std::optional<char> delimiter{};  ///< A comma by default.
  std::optional<bool> header{};     ///< Whether each file's first line holds names. No by default.
};

}  // namespace mr
