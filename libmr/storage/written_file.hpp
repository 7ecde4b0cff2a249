#pragma once

#include <mr/detail/task.hpp>

namespace mr::detail {

inline constexpr std::string_view kRejectsFolder = "_rejects";

/// A file that an attempt has finished.
struct WrittenFile {
  enum class Kind {
    part,      ///< It becomes FOLDER/part-r-00000SUFFIX in its output.
    left_out,  ///< It takes a part's number, and does not exist.
    named,     ///< It becomes FOLDER/SUFFIX.
  };

  OutputId output = 0;
  std::uint32_t number = 0;  ///< Among the attempt's files for that output.
  std::string folder;
  std::string suffix;
  Kind kind = Kind::part;
};

}  // namespace mr::detail
