#pragma once

#include <mr/detail/output_file.hpp>

#include "shuffle/local_sort.hpp"

namespace mr::detail {

/// Opens folders until `part` has `most_files` of them or its writers hold `memory_share`. Rows of further ones go to
/// `backlog`.
std::unique_ptr<OpenFolders> make_open_folders(const OutputPart& part, std::size_t most_files, std::size_t memory_share,
                                               std::unique_ptr<LocalSort> backlog);

}  // namespace mr::detail
