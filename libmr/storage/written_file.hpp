#pragma once

#include <fmt/core.h>
#include <mr/detail/task.hpp>

namespace mr::detail {

inline constexpr std::string_view kRejectsFolder = "_rejects";

/// As in part-r-00007.
struct PartName {
  std::string prefix;
  std::uint64_t number = 0;
};

/// A file that an attempt has finished.
struct WrittenFile {
  [[nodiscard]] bool is_list_of_rejects() const { return is_part && folder == kRejectsFolder; }
  [[nodiscard]] std::string name_in_output(const PartName& part) const {
    return (folder.empty() ? "" : folder + "/") + (is_part ? fmt::format("{}{:05}", part.prefix, part.number) : "") +
           suffix;
  }

  OutputId output = 0;
  std::uint32_t number = 0;  ///< Among the attempt's files for that output.
  std::string folder;
  std::string suffix;
  bool is_part = true;
};

}  // namespace mr::detail
