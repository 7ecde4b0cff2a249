/// One signed request, through libcurl.
#pragma once

#include <mr/config.hpp>

#include <functional>
#include <span>

#include "storage/s3/account.hpp"

namespace mr::detail::s3 {

enum class Method { GET, HEAD, PUT, POST, DELETE };

struct Request {
  Method method = Method::GET;
  Settings query{};
  Settings headers{};
  std::string_view body{};
  std::span<char> into{};  ///< If given, the body of a success goes here.
};

struct Response {
  long status = 0;     ///< 0 if no whole answer came, and `body` then says why.
  Settings headers{};  ///< By their names in lower case.
  std::string body{};
  std::size_t received = 0;  ///< Of `into`.
};

/// As a signature needs it: all but letters, digits and -._~.
std::string percent_encoded(std::string_view text);
/// The same, with slashes left as they are.
std::string encoded_path(std::string_view path);

/// Follows no redirect and uses no proxy. Gives up when `is_unwanted`.
Response exchange(const Account& account, std::string url, const Request& request,
                  const std::function<bool()>& is_unwanted);

}  // namespace mr::detail::s3
