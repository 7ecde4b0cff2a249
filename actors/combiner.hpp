#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// The combiner actor: one for each attempt that has records to shuffle. It sorts and combines each batch into a
/// run and gives that to `shuffle`, until Stop.
void run_combiner(Self& self, Workspace& workspace, const Address& shuffle);

}  // namespace mr::actors
