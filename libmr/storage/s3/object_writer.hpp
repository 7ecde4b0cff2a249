/// A task uploads each file under its final key, and does not complete it. What lies at the file's path in the
/// workspace is a note of that upload, from which the driver completes or aborts it.
#pragma once

#include "storage/s3/client.hpp"

namespace mr::detail::s3 {

/// A workspace is a directory in its output, whose name starts so.
inline constexpr std::string_view kWorkspacePrefix = "_mr-staging-";
/// A file whose final name is not known yet is uploaded beside its note, and copied later.
inline constexpr std::string_view kUnnamedSuffix = ".unnamed";

void write_note(const Client& client, const std::string& path, const Upload& upload);
Upload read_note(const Client& client, const std::string& path);

std::unique_ptr<NewFile> create_object(const NewFileSpec& file, Pulse& pulse);

}  // namespace mr::detail::s3
