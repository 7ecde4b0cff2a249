/// One signed request, through libcurl.
#pragma once

#include <mr/config.hpp>

#include <chrono>
#include <functional>
#include <span>

#include "storage/s3/account.hpp"
#include "storage/scratch.hpp"

namespace mr::detail::s3 {

enum class Method { GET, HEAD, PUT, POST, DELETE };

/// What a request sends: some text, or a range of a file.
struct Body {
  [[nodiscard]] std::uint64_t size() const { return file != nullptr ? file_bytes : text.size(); }
  /// Returns the part of `into` that it has filled.
  [[nodiscard]] std::span<char> read(std::uint64_t offset, std::span<char> into) const;

  std::string_view text{};
  const ScratchFile* file = nullptr;
  std::uint64_t file_offset = 0;
  std::uint64_t file_bytes = 0;
};

struct Request {
  Method method = Method::GET;
  Settings query{};
  Settings headers{};
  Body body{};
  /// The element that the answer has to be. A server may send its status first, and then fail.
  std::string_view result{};
  bool may_take_minutes = false;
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

/// Of an HTTP date, or -1.
std::int64_t seconds_since_epoch(const std::string& date);

/// Follows no redirect and uses no proxy. Gives up when `is_unwanted`.
Response exchange(const Account& account, const std::string& url, const Request& request,
                  const std::function<bool()>& is_unwanted);

}  // namespace mr::detail::s3
