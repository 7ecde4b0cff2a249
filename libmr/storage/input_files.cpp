#include "storage/input_files.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "codecs/codec.hpp"
#include "storage/written_file.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

bool is_hidden(const std::string& path) {
  const std::string name = fs::path(path).remove_trailing_separator().filename().string();
  return (name.starts_with('_') || name.starts_with('.')) && name != "." && name != "..";
}

bool exists(const std::string& path) {
  boost::system::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

struct stat status_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_io(path, "read the input");
  return status;
}

InputFile input_file(const std::string& path, const struct stat& status) {
  return {path, path, compression_of_file(path), !S_ISREG(status.st_mode), version_of(status)};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the directories
void add_directory(const std::string& directory, Directories directories, std::vector<InputFile>& files) {
  if (directories >= Directories::or_map_files && is_map_file(directory))
    return files.push_back(file_at((fs::path(directory) / "data").string()));
  std::vector<std::string> paths;
  boost::system::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_hidden(entry->path().string())) paths.push_back(entry->path().string());
  }
  if (error) throw Error(fmt::format("{}: cannot list the input: {}.", directory, error.message()));
  std::sort(paths.begin(), paths.end());
  for (const std::string& path : paths) {
    const struct stat status = status_of(path);
    if (S_ISDIR(status.st_mode) &&
        (directories == Directories::or_folders || (directories == Directories::or_map_files && is_map_file(path)))) {
      add_directory(path, directories, files);
      continue;
    }
    if (S_ISDIR(status.st_mode)) {
      if (directories == Directories::or_ignored) continue;
      throw Error(fmt::format("{}: the input holds a directory.\nTo read one level down, give the glob '{}'.", path,
                              (fs::path(directory) / "*").string()));
    }
    files.push_back(input_file(path, status));
  }
}

/// A name that exists means itself, whatever characters it has.
std::vector<std::string> expand(const std::string& pattern) {
  if (exists(pattern) || pattern.find_first_of("*?[{\\") == std::string::npos) {
    if (!is_hidden(pattern) || !exists(pattern)) return {pattern};
    throw Error(fmt::format("{}: names that start with _ or . are hidden and never read.\nRename it.", pattern));
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  const auto stop_unless_absent = [](const char* /*path*/, int error) {
    return error == ENOENT || error == ENOTDIR ? 0 : 1;
  };
  const int status =
      glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, stop_unless_absent, &found);  // NOLINT(concurrency-mt-unsafe)
  if (status != 0 && status != GLOB_NOMATCH)
    throw Error(fmt::format("{}: a directory on the way cannot be listed.", pattern));
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  const std::string rejects = fmt::format("{}/", kRejectsFolder);
  std::erase_if(paths, [&](const std::string& path) {
    return is_hidden(path) ||
           (("/" + path).find("/" + rejects) != std::string::npos && pattern.find(rejects) == std::string::npos);
  });
  if (paths.empty()) throw Error(fmt::format("{}: no input matches this pattern.", pattern));
  std::sort(paths.begin(), paths.end());
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
}

void copy_stream(const InputFile& stream, const File& copy) {
  const File source = stream.open();
  std::vector<char> buffer(1 << 16);
  Pulse never_cancelled;
  for (std::uint64_t size = 0; const std::size_t count = source.read_stream(buffer, never_cancelled); size += count) {
    copy.write_at(size, {buffer.data(), count});
  }
}

/// A path such as /dev/stdin means another file in each process.
void make_path_absolute(InputFile& file) {
  file.path = fs::absolute(file.path).string();
  if (file.is_stream || !(file.path.starts_with("/dev/") || file.path.starts_with("/proc/"))) return;
  boost::system::error_code nameless;
  const fs::path real = fs::canonical(file.path, nameless);
  file.is_stream = nameless.failed();
  if (!nameless) file.path = real.string();
}

}  // namespace

std::vector<std::string> split_comma_list(const std::string& list) {
  if (exists(list)) return {list};
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : list) {
    depth += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (c == ',' && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  if (std::find(items.begin(), items.end(), "") != items.end())
    throw Error(fmt::format("the list \"{}\" has an empty path.", list));
  return items;
}

File InputFile::open() const {
  // Standard input may be a socket, which cannot be opened again. A FIFO must not block before it has a writer.
  if (is_stream && path == "/dev/stdin") return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), name};
  return {path, is_stream ? O_RDONLY | O_NONBLOCK : O_RDONLY, name};
}

std::string InputFile::uri() const { return "file:" + fs::absolute(path).lexically_normal().string(); }

InputFile file_at(const std::string& path) { return input_file(path, status_of(path)); }

bool is_map_file(const std::string& directory) {
  boost::system::error_code absent;
  return fs::is_regular_file(fs::path(directory) / "data", absent) &&
         fs::is_regular_file(fs::path(directory) / "index", absent);
}

std::vector<InputFile> list_input(const std::vector<std::string>& patterns, Directories directories) {
  std::vector<InputFile> files;
  for (const std::string& list : patterns) {
    for (const std::string& pattern : split_comma_list(list)) {
      for (const std::string& path :
           directories == Directories::or_folders && exists(pattern) ? std::vector{pattern} : expand(pattern)) {
        const struct stat status = status_of(path);
        S_ISDIR(status.st_mode) ? add_directory(path, directories, files) : files.push_back(input_file(path, status));
      }
    }
  }
  return files;
}

MakeSpool spool_in(const std::string& scratch_directory) {
  return [scratch_directory] {
    File file = File::anonymous(scratch_directory);
    std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
    return Spool{std::move(file), std::move(path)};
  };
}

std::vector<Spool> prepare_inputs(std::vector<std::vector<InputFile>>& inputs, Readers readers,
                                  const MakeSpool& make_spool) {
  std::map<std::pair<dev_t, ino_t>, std::vector<InputFile*>> streams;
  for (std::vector<InputFile>& files : inputs) {
    for (InputFile& file : files) {
      if (readers == Readers::other_processes) make_path_absolute(file);
      if (!file.is_stream) continue;
      const struct stat status = status_of(file.path);
      streams[{status.st_dev, status.st_ino}].push_back(&file);
    }
  }
  std::vector<Spool> copies;
  for (const auto& [identity, uses] : streams) {
    if (uses.size() == 1 && readers == Readers::this_process) continue;
    const Spool& copy = copies.emplace_back(make_spool());
    copy_stream(*uses.front(), copy.file);
    if (readers == Readers::other_processes) copy.file.sync();
    for (InputFile* use : uses)
      *use = {use->name, copy.path, use->compression, false, copy.file.version(), use->encoding, use->is_whole};
  }
  return copies;
}

}  // namespace mr::detail
