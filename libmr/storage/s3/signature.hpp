#pragma once

#include "storage/s3/http.hpp"

namespace mr::detail::s3 {

/// The request's headers, with its checksums and its signature of version 4. `query` is as it is sent. libcurl 7.88 has
/// its own, which is wrong if one header's name begins with another's.
Settings signed_headers(const Account& account, const std::string& url, const std::string& query,
                        const Request& request);

const char* name_of(Method method);

}  // namespace mr::detail::s3
