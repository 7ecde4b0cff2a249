/// Finding and hashing a job's side files, in the driver.
#pragma once

#include <mr/detail/plan.hpp>

#include <map>

#include "storage/spool.hpp"

namespace mr::detail {

/// A file or an archive as the driver found it.
struct SideFile {
  std::string path;
  bool is_archive = false;
  std::string content;   ///< Names what it holds: equal for equal bytes.
  std::string origin{};  ///< As the user named it.
};

/// Hashes the file. Throws Error if it is no regular one.
SideFile side_file_at(const std::string& path, bool is_archive = false);

/// Throws Error unless `name` is one that a file can have in a directory.
void check_plain_name(const std::string& name);

/// Reads "path#alias" lists, and hashes the files. Those in S3 are first copied into what `keep_copy` gives, which has
/// to last. Throws Error if one is missing, or two have one name.
std::map<std::string, SideFile> resolve_side_files(const std::vector<SideFileList>& lists,
                                                   const std::function<const Spool&()>& keep_copy = {});

}  // namespace mr::detail
