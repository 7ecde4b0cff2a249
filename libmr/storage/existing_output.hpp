/// What a job may do to a directory that is in the place of its output.
#pragma once

#include <functional>

#include "storage/store.hpp"

namespace mr::detail {

inline constexpr const char* kSuccessMarker = "_SUCCESS";

using VisitName = std::function<void(const std::string&)>;

/// Throws Error unless it may be replaced. `list` visits what it holds, by their paths within it, and an empty
/// directory with a closing slash; it returns false for what is no directory.
void check_may_replace(const std::string& output, IfExists if_exists,
                       const std::function<bool(const VisitName&)>& list);

/// Throws the same if that one file in it is reason enough.
void check_may_replace_file(const std::string& output, IfExists if_exists, const std::string& file);

/// Throws Error if an input lies in it.
void check_holds_no_input(const std::string& output, const JobInputs& inputs,
                          const std::function<bool(const InputFile&)>& holds);

}  // namespace mr::detail
