#include "storage/input_files.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "codecs/codec.hpp"
#include "storage/glob.hpp"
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

using StoreEntries = PagedList<StoreEntry>;

auto identity_of(const StoreEntry& entry) { return std::tie(entry.path, entry.kind); }

void sort_by_path(StoreEntries& entries) {
  entries.sort([](const StoreEntry& a, const StoreEntry& b) { return identity_of(a) < identity_of(b); });
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the directories
void add_directory(const std::string& directory, Directories directories, InputList& files) {
  if (directories >= Directories::or_map_files && is_map_file(directory))
    return files.push_back(file_at((fs::path(directory) / "data").string()));
  StoreEntries entries;
  store_of(directory).list(directory, {}, [&](const StoreEntry& entry) { entries.push_back(entry); });
  sort_by_path(entries);
  for (const StoreEntry& entry : entries) {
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

/// In S3, the path or any directory on the way may be an output that is being replaced.
void settle_outputs_around(const std::string& pattern, std::set<std::string>& settled) {
  if (!is_in_s3(pattern)) return;
  const std::string path = pattern.ends_with('/') ? pattern : pattern + "/";
  for (std::size_t slash = std::string_view("s3://").size();
       (slash = path.find('/', slash + 1)) != std::string::npos;) {
    const std::string directory = path.substr(0, slash + 1);
    if (settled.insert(directory).second) store_of(directory).settle(directory);
  }
}

/// A name that exists means itself, whatever characters it has. An entry may be there several times in a row.
StoreEntries expand(const std::string& pattern, Directories directories) {
  StoreEntries entries;
  if (const std::optional<StoreEntry> entry = store_of(pattern).find(pattern)) {
    if (is_hidden(pattern) && directories != Directories::or_folders)
      throw Error(fmt::format("{}: names that start with _ or . are hidden and never read.\nRename it.", pattern));
    entries.push_back(*entry);
    return entries;
  }
  if (!has_wildcards(pattern)) fail_absent(pattern);
  const std::string rejects = fmt::format("{}/", kRejectsFolder);
  for_each_match(pattern, [&](const StoreEntry& entry) {
    if (("/" + entry.path).find("/" + rejects) == std::string::npos || pattern.find(rejects) != std::string::npos)
      entries.push_back(entry);
  });
  if (entries.empty()) throw Error(fmt::format("{}: no input matches this pattern.", pattern));
  sort_by_path(entries);
  return entries;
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

InputList list_input(const std::vector<std::string>& patterns, Directories directories) {
  InputList files;
  std::set<std::string> settled;
  for (const std::string& list : patterns) {
    for (const std::string& pattern : split_comma_list(list)) {
      settle_outputs_around(pattern, settled);
      StoreEntry last;
      for (const StoreEntry& entry : expand(pattern, directories)) {
        if (identity_of(entry) == identity_of(last)) continue;
        last = entry;
        entry.kind == StoreEntry::Kind::directory ? add_directory(entry.path, directories, files)
                                                  : files.push_back(input_file(entry));
      }
    }
  }
  return files;
}

}  // namespace mr::detail
