#pragma once

#include <mr/detail/task.hpp>

namespace mr::detail {

inline constexpr std::string_view kRejectsFolder = "_rejects";

/// A file that an attempt has finished. It becomes FOLDER/part-r-00000SUFFIX in its output.
struct WrittenFile {
  OutputId output = 0;
  std::uint32_t number = 0;  ///< Among the attempt's files for that output.
  std::string folder;
  std::string suffix;
};

}  // namespace mr::detail
