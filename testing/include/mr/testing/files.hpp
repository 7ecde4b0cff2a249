/// Temporary inputs, and outputs as lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mr::testing {

using Lines = std::vector<std::string>;

/// A directory that goes with this object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// Creates the file and its directories, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
/// The sorted names in a directory, hidden ones too.
Lines names_in(const std::string& directory);

Lines lines_of(std::string_view text);
std::string join_lines(const Lines& lines);
Lines sorted(Lines lines);

/// The lines of each part file, by its path in the output, and of all in turn. Throws if there is no _SUCCESS.
std::vector<Lines> read_parts(const std::string& directory);
Lines read_output(const std::string& directory);

}  // namespace mr::testing
