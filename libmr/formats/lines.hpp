#pragma once

#include <mr/detail/line_source.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/task.hpp>

namespace mr::detail {

/// Pushes each line of `source` to Receivers of std::string_view.
void read_lines(LineSource& source, Task& task, Consumers consumers);

}  // namespace mr::detail
