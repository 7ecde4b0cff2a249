#include <fnmatch.h>

#include "storage/s3/object_reader.hpp"
#include "storage/s3/object_writer.hpp"
#include "storage/s3/staged_objects.hpp"

namespace mr::detail {
namespace s3 {
namespace {

/// "a{b,c}" gives "ab" and "ac".
// NOLINTNEXTLINE(misc-no-recursion): once for each pair of braces
std::vector<std::string> without_braces(const std::string& pattern) {
  std::vector<std::size_t> marks;
  int depth = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    at += c == '\\' ? 1 : 0;
    depth += c == '{' ? 1 : 0;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(at);
    if (c != '}' || depth == 0 || --depth != 0) continue;
    std::vector<std::string> patterns;
    for (std::size_t i = 1; i < marks.size(); ++i) {
      const std::string choice = pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1);
      std::ranges::move(without_braces(pattern.substr(0, marks[0]) + choice + pattern.substr(at + 1)),
                        std::back_inserter(patterns));
    }
    return patterns;
  }
  return {pattern};
}

/// The entries of `directory` whose names start with `start`, without closing slashes.
std::vector<StoreEntry> children(const Client& client, const std::string& directory, const std::string& start = {}) {
  std::vector<StoreEntry> entries = client.list(directory + start, Client::Depth::one_level);
  // Consoles and Hadoop make empty objects to stand for directories.
  std::erase_if(entries,
                [&](const StoreEntry& entry) { return entry.path == directory || entry.path.ends_with("_$folder$"); });
  for (StoreEntry& entry : entries) {
    if (entry.kind == StoreEntry::Kind::directory) entry.path.pop_back();
  }
  return entries;
}

/// Lists only the directories that can hold a match.
// NOLINTNEXTLINE(misc-no-recursion): once for each name in the pattern
void add_matches(const Client& client, const std::string& directory, const std::string& pattern,
                 std::vector<StoreEntry>& matches) {
  const std::size_t slash = pattern.find('/');
  const std::string name = pattern.substr(0, slash);
  const std::string rest = slash == std::string::npos ? "" : pattern.substr(slash + 1);
  const std::string start = name.substr(0, name.find_first_of("*?[\\"));
  if (start == name && !rest.empty()) return add_matches(client, directory + name + "/", rest, matches);
  for (StoreEntry& entry : children(client, directory, start)) {
    if (fnmatch(name.c_str(), entry.path.c_str() + directory.size(), FNM_PERIOD) != 0 ||
        (slash != std::string::npos && entry.kind != StoreEntry::Kind::directory))
      continue;
    if (!rest.empty()) add_matches(client, entry.path + "/", rest, matches);
    if (rest.empty() && !is_hidden(entry.path)) matches.push_back(std::move(entry));
  }
}

class S3Store final : public Store {
 public:
  [[nodiscard]] std::optional<StoreEntry> find(const std::string& path) const override {
    const Client client;
    const bool is_bucket = std::ranges::count(as_directory(path), '/') == 3;
    if (const auto version = is_bucket || path.ends_with('/') ? std::nullopt : client.head(path))
      return StoreEntry{path, StoreEntry::Kind::file, *version};
    if (client.list(as_directory(path), Client::Depth::one_level, 1).empty() && !is_bucket) return std::nullopt;
    return StoreEntry{path, StoreEntry::Kind::directory};
  }

  [[nodiscard]] std::vector<StoreEntry> list(const std::string& directory) const override {
    std::vector<StoreEntry> entries = children(Client(), directory.ends_with('/') ? directory : directory + "/");
    std::erase_if(entries, [](const StoreEntry& entry) { return is_hidden(entry.path); });
    return entries;
  }

  [[nodiscard]] std::vector<StoreEntry> glob(const std::string& pattern) const override {
    const Client client;
    std::vector<StoreEntry> matches;
    for (const std::string& one : without_braces(pattern)) {
      const std::size_t key = one.find('/', std::string_view("s3://").size()) + 1;
      if (key != 0) add_matches(client, one.substr(0, key), one.substr(key), matches);
    }
    return matches;
  }

  [[nodiscard]] std::unique_ptr<FileReader> open(const InputFile& input, Pulse& pulse, ReadAhead ahead) const override {
    return std::make_unique<ObjectReader>(input, pulse, ahead);
  }
  [[nodiscard]] std::unique_ptr<NewFile> create(const NewFileSpec& file, Pulse& pulse) const override {
    return create_object(file, pulse);
  }
  [[nodiscard]] std::unique_ptr<StagedOutput> stage(const std::string& directory, IfExists if_exists,
                                                    const std::vector<std::vector<InputFile>>& inputs) const override {
    return std::make_unique<StagedObjects>(directory, if_exists, inputs);
  }
};

}  // namespace
}  // namespace s3

const Store& s3_store() {
  static const s3::S3Store store;
  return store;
}

}  // namespace mr::detail
