#include <fmt/core.h>
#include <mr/context.hpp>
#include <mr/error.hpp>

namespace mr {

const std::string& Context::side_file(std::string_view name) const {
  if (name.empty()) {
    if (side_files().size() != 1) throw UsageError("this job needs exactly one side file: pass --files PATH.");
    return side_files().begin()->second;
  }
  const auto found = side_files().find(name);
  if (found == side_files().end())
    throw UsageError(fmt::format("this job needs the side file {0}: pass --files PATH#{0}.", name));
  return found->second;
}

}  // namespace mr
