/// What a job may do to a directory that is in the place of its output.
#pragma once

#include <functional>

#include "storage/store.hpp"

namespace mr::detail {

inline constexpr const char* kSuccessMarker = "_SUCCESS";

/// Throws Error unless it may be replaced. `files` lists what it holds, by their paths within it, and an empty
/// directory with a closing slash; it gives nothing for what is no directory.
void check_may_replace(const std::string& output, IfExists if_exists,
                       const std::function<std::optional<std::vector<std::string>>()>& files);

/// Throws Error if an input lies in it.
void check_holds_no_input(const std::string& output, const std::vector<std::vector<InputFile>>& inputs,
                          const std::function<bool(const InputFile&)>& holds);

}  // namespace mr::detail
