#pragma once

#include "task/exchange.hpp"
#include "task/task_spec.hpp"

namespace mr::detail {

/// Runs one attempt on the calling thread. A failure is reported, not thrown. Nothing that the attempt writes
/// counts until the coordinator commits it.
AttemptReport run_attempt(const TaskSpec& spec, Workspace& workspace, Exchange& exchange);

/// Null if there is none. A signal handler may call it.
const Scope* attempt_on_this_thread();

}  // namespace mr::detail
