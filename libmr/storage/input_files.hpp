/// Turns input patterns into files, by Hadoop's rules. This happens once, in the driver.
#pragma once

#include <vector>

#include "storage/file.hpp"

namespace mr::detail {

enum class Compression { none, gzip };

struct InputFile {
  std::string name;  ///< As the user knows it.
  std::string path;
  Compression compression = Compression::none;
  bool is_stream = false;  ///< A pipe or a device, which can be read once.
  FileVersion version{};

  [[nodiscard]] bool splittable() const { return !is_stream && compression == Compression::none; }
  [[nodiscard]] File open() const;
};

/// Cuts at the commas outside braces, unless the whole is a path that exists.
std::vector<std::string> split_comma_list(const std::string& list);

/// The files of each pattern in turn, those of a glob or a directory by name. Throws Error if one names nothing.
std::vector<InputFile> list_input(const std::vector<std::string>& patterns);

/// Copies each stream that appears more than once to `scratch_directory`, and points its entries at the copy.
/// The copies last as long as the returned files.
std::vector<File> spool_shared_streams(std::vector<std::vector<InputFile>>& inputs,
                                       const std::string& scratch_directory);

}  // namespace mr::detail
