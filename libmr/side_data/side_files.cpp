#include "side_data/side_files.hpp"

#define XXH_INLINE_ALL
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "storage/store.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

[[noreturn]] void fail_not_regular(const std::string& path) {
  throw Error(
      fmt::format("{}: side data has to be a regular file.\nPack a directory and pass it as an archive.", path));
}

std::string content_of(const std::string& path, bool is_archive) {
  if (fs::exists(path) && !fs::is_regular_file(path)) fail_not_regular(path);
  const InputFile file{path, path, Compression::none, false, File(path, O_RDONLY, path).version()};
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  Pulse never_cancelled;
  read_stored(file, never_cancelled,
              [&](std::string_view bytes) { XXH3_128bits_update(&state, bytes.data(), bytes.size()); });
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  const char* const kind = is_archive                                              ? "archive"
                           : (fs::status(path).permissions() & fs::owner_exe) != 0 ? "program"
                                                                                   : "file";
  return fmt::format("{}-{:016x}{:016x}", kind, hash.high64, hash.low64);
}

/// An object has no mode, and may be a script.
std::string downloaded(const std::string& path, const Spool& copy) {
  const InputFile object = file_at(path, Compression::none);
  if (object.is_stream) fail_not_regular(path);
  Pulse never_cancelled;
  copy_stored(object, never_cancelled, copy.file);
  fchmod(copy.file.descriptor(), S_IRWXU);
  return copy.path;
}

}  // namespace

SideFile side_file_at(const std::string& path, bool is_archive) {
  return {path, is_archive, content_of(path, is_archive), path};
}

void check_plain_name(const std::string& name) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    throw UsageError(fmt::format("{:?}: an alias is a plain file name.", name));
}

std::map<std::string, SideFile> resolve_side_files(const std::vector<SideFileList>& lists,
                                                   const std::function<const Spool&()>& keep_copy) {
  std::map<std::string, SideFile> files;
  for (const SideFileList& list : lists) {
    for (const std::string& item : split_comma_list(list.items)) {
      const std::size_t mark =
          item.find('#') == std::string::npos || store_of(item).find(item) ? std::string::npos : item.rfind('#');
      const std::string path = item.substr(0, mark);
      const std::string name = mark == std::string::npos ? fs::path(path).filename().string() : item.substr(mark + 1);
      SideFile file =
          side_file_at(is_in_s3(path) && keep_copy ? downloaded(path, keep_copy()) : path, list.are_archives);
      file.origin = path;
      check_plain_name(name);
      if (files.try_emplace(name, file).first->second.content != file.content) {
        throw UsageError(fmt::format("{} and {} are both called {}.\nGive one another name, as {}#NAME.",
                                     files[name].origin, path, name, path));
      }
    }
  }
  return files;
}

}  // namespace mr::detail
