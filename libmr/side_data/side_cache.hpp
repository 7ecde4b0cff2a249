#pragma once

#include <boost/filesystem/path.hpp>
#include <mr/detail/plan.hpp>

#include <map>

#include "storage/file.hpp"

namespace mr::detail {

/// A file or an archive as the driver found it.
struct SideFile {
  std::string path;
  bool is_archive = false;
  std::string content;  ///< Names what it holds: equal for equal bytes.
};

/// Reads "path#alias" lists, and hashes the files. Throws Error if one is missing, or two have one name.
std::map<std::string, SideFile> resolve_side_files(const std::vector<SideFileList>& lists);

/// A host's copies of side files, by content. All of a user's jobs share it, also from other processes.
class SideCache {
 public:
  /// Creates a directory that only this user can enter, in `scratch`.
  SideCache(const std::string& scratch, std::uint64_t size_limit);

  [[nodiscard]] std::string path_of(const std::string& content) const { return (root_ / content / "data").string(); }

  /// Makes sure of a copy, which nobody evicts while the result is open. Throws Error if the file has changed.
  [[nodiscard]] File lease(const SideFile& file) const;

  /// Removes copies without a lease, least recently used first, until the rest are within the limit.
  void evict() const;

 private:
  void fill(const SideFile& file, const boost::filesystem::path& entry) const;

  boost::filesystem::path root_;
  std::uint64_t size_limit_;
};

}  // namespace mr::detail
