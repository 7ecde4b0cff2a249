#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/input_formats.hpp>

#include "formats/content.hpp"

namespace mr {
namespace {

/// The bytes before the next delimiter, or before the end of the file.
std::string_view up_to(FileSlice& file, std::string_view delimiter) {
  for (std::size_t searched = 0;;) {
    const std::string_view text = file.peek(searched + delimiter.size());
    const std::size_t end = text.find(delimiter, searched);
    if (end != std::string_view::npos || text.size() < searched + delimiter.size()) return text.substr(0, end);
    searched = text.size() + 1 - delimiter.size();
  }
}

/// True if two of its occurrences can overlap, as in "\n\n\n". Which of them counts then depends on all before them.
bool overlaps_itself(std::string_view delimiter) {
  for (std::size_t shift = 1; shift < delimiter.size(); ++shift) {
    if (delimiter.starts_with(delimiter.substr(shift))) return true;
  }
  return false;
}

/// Moves to a place at or before `latest` from which delimiters are found as they are from the start of the text.
void go_back_to_a_gap(FileSlice& file, std::string_view delimiter, std::uint64_t text_start, std::uint64_t latest) {
  const std::size_t reach = delimiter.size() - 1;
  for (std::uint64_t at = latest, step = 1; overlaps_itself(delimiter); at -= step++) {
    if (at <= text_start + reach + step) return file.seek(text_start);
    file.seek(at - reach);
    if (file.peek(2 * reach).substr(0, 2 * reach).find(delimiter) == std::string_view::npos) return file.skip(reach);
  }
  file.seek(latest);
}

}  // namespace

void WholeFiles::read(FileSlice& file, const Emit<Row>& emit) {
  std::string_view content;
  for (std::size_t size = 0; (content = file.peek(size + 1)).size() > size;) size = content.size();
  emit(file.name(), content);
}

void FixedLength::read(FileSlice& file, const Emit<Row>& emit) const {
  if (size == 0) throw UsageError("a record of fixed length has at least 1 byte.");
  file.seek((file.start() + size - 1) / size * size);
  for (std::string_view bytes; file.offset() < file.end() && !(bytes = file.peek(size)).empty(); file.skip(size)) {
    if (bytes.size() < size)
      throw Error(fmt::format("the file ends with {} bytes of a record of {}.", bytes.size(), size));
    emit(bytes.substr(0, size));
  }
}

void Delimited::read(FileSlice& file, const Emit<Row>& emit) const {
  if (delimiter.empty()) throw UsageError("a record delimiter has at least 1 byte.");
  detail::check_start_of_text(file);
  const std::uint64_t text_start = file.offset();
  // The first record begins at 0, though its text begins after the BOM.
  const auto record_start = [&] { return file.offset() == text_start ? 0 : file.offset(); };
  if (file.start() > text_start + delimiter.size())
    go_back_to_a_gap(file, delimiter, text_start, file.start() - delimiter.size());
  for (bool is_whole = file.offset() == text_start; record_start() < file.end() && !file.peek(1).empty();
       is_whole = true) {
    const std::string_view record = up_to(file, delimiter);
    if (is_whole && record_start() >= file.start()) emit(record);
    file.skip(record.size() + delimiter.size());
  }
}

}  // namespace mr
