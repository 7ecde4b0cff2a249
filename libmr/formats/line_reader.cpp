#include "formats/line_reader.hpp"

#include "formats/scan.hpp"

namespace mr::detail {

std::span<const std::string_view> LineReader::next_batch() {
  const std::string_view text = next_piece(size_, count_);
  size_ = text.size();
  // First the line ends, then in their place the starts of the rows, which are never more.
  std::uint32_t* const offsets = row_offsets();
  std::size_t ends = 1;
  if (text.size() <= kPieceBytes) {
    ends = scanner().line_ends(text, offsets);
  } else {
    offsets[0] = static_cast<std::uint32_t>(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  }
  if (lines_.size() < ends) lines_.resize(ends);
  std::string_view* const lines = lines_.data();
  std::size_t count = 0;
  for (std::size_t i = 0, start = 0; i < ends; ++i) {
    const std::size_t end = offsets[i];
    if (end < start) continue;  // The LF of a CRLF.
    lines[count] = {text.data() + start, end - start};
    offsets[count++] = static_cast<std::uint32_t>(start);
    start = next_line(text.data(), end);
  }
  return {lines, count_ = count};
}

}  // namespace mr::detail
