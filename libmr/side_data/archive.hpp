#pragma once

#include <boost/filesystem/path.hpp>

#include <cstdint>

namespace mr::detail {

/// Unpacks a zip, jar, tar or tar.gz file into the new directory `into`, as read-only files, and returns their size.
/// Throws Error, under `name`, if an entry leads outside it, or there is more than docs/formats.md allows.
std::uint64_t unpack_archive(const boost::filesystem::path& archive, const boost::filesystem::path& into,
                             const std::string& name);

}  // namespace mr::detail
