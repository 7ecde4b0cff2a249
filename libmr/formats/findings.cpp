#include <mr/detail/findings.hpp>

#include <algorithm>

namespace mr::detail {

void Findings::add_header(Header header) {
  constexpr std::size_t kMostHeaders = 5;
  const auto place = std::ranges::lower_bound(headers, header.row, {}, &Header::row);
  if (place != headers.end() && place->row == header.row) {
    place->file = std::min(place->file, header.file);
    return;
  }
  headers.insert(place, std::move(header));
  if (headers.size() > kMostHeaders) headers.pop_back();
}

}  // namespace mr::detail
