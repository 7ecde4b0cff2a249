/// Folders that a killed process may leave behind, on file systems that other hosts may share and whose locks may be
/// local to a host, or absent.
#pragma once

#include <boost/filesystem/path.hpp>

#include <optional>
#include <vector>

#include "storage/file.hpp"

namespace mr::detail {

/// False for one that other hosts may have mounted in the same way, and for one of an unknown kind.
bool is_on_local_disk(const boost::filesystem::path& path);

/// A new path in `parent`, whose name tells who made it.
boost::filesystem::path owned_folder_in(const boost::filesystem::path& parent, std::string_view prefix);

/// While this is open, other containers on this host can tell that the owner lives. Nothing if there are no locks.
std::optional<File> lock_owned_folder(const boost::filesystem::path& folder);

struct OwnedFolder {
  boost::filesystem::path path;
  bool is_abandoned;  ///< Its owner is certainly gone.
};

/// This user's.
std::vector<OwnedFolder> owned_folders_in(const boost::filesystem::path& parent, std::string_view prefix);

void remove_abandoned_folders(const boost::filesystem::path& parent, std::string_view prefix);

}  // namespace mr::detail
