#pragma once

#include "storage/store.hpp"

namespace mr::detail::s3 {

/// In a workspace, its upload is left for the driver to complete.
std::unique_ptr<NewFile> create_object(const NewFileSpec& file, Pulse& pulse);

}  // namespace mr::detail::s3
