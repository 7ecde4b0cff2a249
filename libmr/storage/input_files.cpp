#include "storage/input_files.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "codecs/codec.hpp"
#include "storage/store.hpp"
#include "storage/written_file.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

[[noreturn]] void fail_absent(const std::string& path) {
  errno = ENOENT;
  fail_io(path, "read the input");
}

InputFile input_file(const StoreEntry& entry, std::optional<Compression> codec = {}) {
  return {entry.path, entry.path, codec ? *codec : compression_of_file(entry.path),
          entry.kind != StoreEntry::Kind::file, entry.version};
}

std::vector<StoreEntry> by_path(std::vector<StoreEntry> entries) {
  const auto identity = [](const StoreEntry& entry) { return std::tie(entry.path, entry.kind); };
  std::ranges::sort(entries, {}, identity);
  const auto is_same = [&](const StoreEntry& a, const StoreEntry& b) { return identity(a) == identity(b); };
  entries.erase(std::unique(entries.begin(), entries.end(), is_same), entries.end());
  return entries;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the directories
void add_directory(const std::string& directory, Directories directories, std::vector<InputFile>& files) {
  if (directories >= Directories::or_map_files && is_map_file(directory))
    return files.push_back(file_at((fs::path(directory) / "data").string()));
  for (const StoreEntry& entry : by_path(store_of(directory).list(directory))) {
    if (entry.kind != StoreEntry::Kind::directory) {
      files.push_back(input_file(entry));
    } else if (directories == Directories::or_folders ||
               (directories == Directories::or_map_files && is_map_file(entry.path))) {
      add_directory(entry.path + (is_in_s3(directory) ? "/" : ""), directories, files);
    } else if (directories != Directories::or_ignored) {
      throw Error(fmt::format("{}: the input holds a directory.\nTo read one level down, give the glob '{}'.",
                              entry.path, (fs::path(directory) / "*").string()));
    }
  }
}

/// A name that exists means itself, whatever characters it has.
std::vector<StoreEntry> expand(const std::string& pattern, Directories directories) {
  if (const std::optional<StoreEntry> entry = store_of(pattern).find(pattern)) {
    if (!is_hidden(pattern) || directories == Directories::or_folders) return {*entry};
    throw Error(fmt::format("{}: names that start with _ or . are hidden and never read.\nRename it.", pattern));
  }
  if (pattern.find_first_of("*?[{\\") == std::string::npos) fail_absent(pattern);
  std::vector<StoreEntry> entries = store_of(pattern).glob(pattern);
  const std::string rejects = fmt::format("{}/", kRejectsFolder);
  std::erase_if(entries, [&](const StoreEntry& entry) {
    return ("/" + entry.path).find("/" + rejects) != std::string::npos && pattern.find(rejects) == std::string::npos;
  });
  if (entries.empty()) throw Error(fmt::format("{}: no input matches this pattern.", pattern));
  return by_path(std::move(entries));
}

}  // namespace

std::vector<std::string> split_comma_list(const std::string& list) {
  if (list.find(',') != std::string::npos && list.find(",s3://") == std::string::npos && store_of(list).find(list))
    return {list};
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

bool is_hidden(const std::string& path) {
  const std::string name = fs::path(path).remove_trailing_separator().filename().string();
  return (name.starts_with('_') || name.starts_with('.')) && name != "." && name != "..";
}

void fail_input_changed(const InputFile& input) {
  throw PlacedError(
      input.name +
      ": the file changed while the job was reading it.\nRun the job on a copy, or when the file is complete.");
}

std::string InputFile::uri() const {
  return is_in_s3(path) ? path : "file:" + fs::absolute(path).lexically_normal().string();
}

InputFile file_at(const std::string& path, std::optional<Compression> codec) {
  const std::optional<StoreEntry> entry = store_of(path).find(path);
  if (!entry) fail_absent(path);
  return input_file(*entry, codec);
}

bool is_map_file(const std::string& directory) {
  return std::ranges::all_of(std::array{"data", "index"}, [&](const char* name) {
    const std::optional<StoreEntry> entry = store_of(directory).find((fs::path(directory) / name).string());
    return entry && entry->kind == StoreEntry::Kind::file;
  });
}

std::vector<InputFile> list_input(const std::vector<std::string>& patterns, Directories directories) {
  std::vector<InputFile> files;
  for (const std::string& list : patterns) {
    for (const std::string& pattern : split_comma_list(list)) {
      for (const StoreEntry& entry : expand(pattern, directories))
        entry.kind == StoreEntry::Kind::directory ? add_directory(entry.path, directories, files)
                                                  : files.push_back(input_file(entry));
    }
  }
  return files;
}

}  // namespace mr::detail
