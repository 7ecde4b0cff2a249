#pragma once

#include <mr/config.hpp>

namespace mr::detail::s3 {

/// A profile of AWS's shared files, read as its own tools read them.
struct Profile {
  std::string name;
  /// A nested one is named as "s3.addressing_style", and one of its services section as "services.s3.endpoint_url".
  Settings settings;
};

/// The one that the environment chooses. Throws Error if a file is malformed, or what is named is not there.
Profile read_profile();

}  // namespace mr::detail::s3
