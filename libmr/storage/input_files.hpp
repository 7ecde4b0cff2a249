/// Turns input patterns into files, by Hadoop's rules. This happens once, in the driver.
#pragma once

#include <mr/compression.hpp>

#include <optional>
#include <vector>

#include "memory/paged_list.hpp"
#include "storage/file.hpp"

namespace mr::detail {

struct InputFile {
  std::string name;  ///< As the user knows it.
  std::string path;
  Compression compression = Compression::none;
  bool is_stream = false;  ///< A pipe or a device, which can be read once.
  FileVersion version{};

  std::string encoding{};  ///< Empty for UTF-8.
  bool is_whole = false;   ///< Its format cannot be cut.
  /// About how large it is when decompressed, if it is so large that several tasks should share it even so.
  std::uint64_t content_size = 0;
  bool is_text = false;  ///< Then its first bytes tell its codec, whatever its name says.

  /// True if any byte of its content can be read at once.
  [[nodiscard]] bool is_plain() const { return !is_stream && compression == Compression::none && encoding.empty(); }
  [[nodiscard]] bool splittable() const { return is_plain() && !is_whole; }

  /// As Hadoop names it: file:/data/x.
  [[nodiscard]] std::string uri() const;
};

using InputList = PagedList<InputFile>;

/// Cuts at the commas outside braces, unless the whole is a path that exists.
std::vector<std::string> split_comma_list(const std::string& list);

/// What a directory among the inputs may hold.
enum class Directories {
  of_files,
  or_ignored,    ///< Further directories are left out.
  or_map_files,  ///< Each stands for its data.
  or_folders,    ///< Those too, and further directories. A hidden name may then be given outright.
};

/// The files of each pattern in turn, those of a glob or a directory by name. Throws Error if one names nothing.
InputList list_input(const std::vector<std::string>& patterns, Directories directories = Directories::of_files);

/// That very file, even if its name is hidden. Its name tells its codec, unless that is given. Throws Error if it is
/// not there.
InputFile file_at(const std::string& path, std::optional<Compression> codec = {});

/// True for a directory with the files `data` and `index`.
bool is_map_file(const std::string& directory);

}  // namespace mr::detail
