#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <mr/testing/files.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace mr::testing {

namespace fs = boost::filesystem;

TempDir::TempDir()
    : path_((fs::canonical(fs::temp_directory_path()) / fs::unique_path("mr-test-%%%%%%%%%%%%")).string()) {
  fs::create_directory(path_);
}

TempDir::~TempDir() {
  boost::system::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  std::string file = *this / name;
  fs::create_directories(fs::path(file).parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string read_file(const std::string& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in || fs::is_directory(path)) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << in.rdbuf()).str();
}

Lines names_in(const std::string& directory) {
  Lines names;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory))
    names.push_back(entry.path().filename().string());
  return sorted(names);
}

Lines lines_of(std::string_view text) {
  Lines lines;
  std::istringstream in{std::string(text)};
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string join_lines(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) (text += line) += '\n';
  return text;
}

Lines sorted(Lines lines) {
  std::sort(lines.begin(), lines.end());
  return lines;
}

namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders
void add_parts(const fs::path& folder, std::vector<Lines>& parts) {
  for (const std::string& name : names_in(folder.string())) {
    if (name.starts_with('_') || name.starts_with('.')) continue;
    fs::is_directory(folder / name) ? add_parts(folder / name, parts)
                                    : parts.push_back(lines_of(read_file((folder / name).string())));
  }
}

}  // namespace

std::vector<Lines> read_parts(const std::string& directory) {
  read_file(directory + "/_SUCCESS");
  std::vector<Lines> parts;
  add_parts(directory, parts);
  return parts;
}

Lines read_output(const std::string& directory) {
  Lines all;
  for (const Lines& part : read_parts(directory)) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace mr::testing
