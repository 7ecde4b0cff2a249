#include "formats/lines.hpp"

#include "formats/scan.hpp"

namespace mr::detail {

void read_lines(LineSource& source, Task& task, Consumers consumers) {
  const Outlet<std::string_view> outlet(std::move(consumers));
  // First the line ends, then in their place the starts of the rows, which are never more.
  std::uint32_t* const offsets = source.row_offsets().data();
  std::vector<std::string_view> lines;
  std::size_t count = 0;
  for (std::string_view text; !(text = source.next_piece(std::exchange(count, 0))).empty();) {
    std::size_t ends = 1;
    if (text.size() <= LineSource::kPieceBytes) {
      ends = scanner().line_ends(text, offsets);
    } else {
      offsets[0] = static_cast<std::uint32_t>(text.size() - (text.ends_with("\r\n") ? 2 : 1));
    }
    if (lines.size() < ends) lines.resize(ends);
    for (std::size_t i = 0, start = 0; i < ends; ++i) {
      const std::size_t end = offsets[i];
      if (end < start) continue;  // The LF of a CRLF.
      lines[count] = {text.data() + start, end - start};
      offsets[count++] = static_cast<std::uint32_t>(start);
      start = next_line(text.data(), end);
    }
    outlet.push({lines.data(), count}, task.row);
    task.count(Builtin::MAP_INPUT_RECORDS, count);
    task.settle();
  }
}

}  // namespace mr::detail
