#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// A mapper, if the task reads files, or a reducer, if it pulls from `shuffle`. One actor runs one attempt and
/// reports to `coordinator`. Either kind starts a combiner once it has records for a further shuffle.
void run_mapper_or_reducer(Self& self, const TaskSpec& spec, Workspace& workspace, const Address& shuffle,
                           const Address& coordinator);

}  // namespace mr::actors
