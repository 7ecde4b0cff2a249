#pragma once

#include <string>
#include <vector>

namespace mr::detail {

/// What readers took on trust, which the closing summary tells the user.
struct Findings {
  struct Header {
    std::string row;  ///< In quotes.
    std::string file;
  };

  /// Keeps a few different rows: the same ones, in whatever order they come.
  void add_header(Header header);

  std::vector<Header> headers;              ///< Taken for such although no names said so.
  std::vector<std::string> absent_members;  ///< Asked for, and in no line of JSON.
};

}  // namespace mr::detail
