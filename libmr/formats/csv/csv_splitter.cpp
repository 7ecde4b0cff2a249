#include "formats/csv/csv_splitter.hpp"

#include <fmt/core.h>

#include "formats/piece_reader.hpp"
#include "formats/scan.hpp"

namespace mr::detail {

std::string quoting_hint(std::string_view row) {
  if (row.find("\\\"") != std::string_view::npos)
    return "\nIf a backslash escapes a quote, as Spark writes it, pass -D csv.escapes=quoted";
  return "\nIf quotes are plain text in this file, pass -D csv.quotes=false; otherwise double those inside a field.";
}

void fail_unclosed_quote(std::string_view text, std::size_t limit) {
  throw Error(fmt::format("a quoted field has no closing quote, before the end of the file or within {} KiB{}.{}",
                          limit >> 10, limit < kLongestQuotedCell ? " (an eighth of --memory)" : "",
                          quoting_hint(text.substr(0, text.find('\n')))));
}

void CsvSplitter::start(CsvPiece& piece, std::string_view text, std::size_t columns) {
  constexpr std::size_t kStep = 16 << 10;
  kept_.clear();
  const std::string_view masked = mask_.apply(text);
  has_escapes_ = masked.data() != text.data();
  const char quote = dialect_.has_quotes ? '"' : dialect_.delimiter;
  std::size_t marks = 0;
  for (std::size_t at = 0; at < text.size(); at += kStep) {
    marks_.resize(std::max(marks_.size(), marks + std::min(kStep, text.size()) + kScanSlack + columns));
    const std::span<std::uint32_t> found(
        &marks_[marks], scanner().csv_marks(masked.substr(at, kStep), dialect_.delimiter, quote, &marks_[marks]));
    for (std::uint32_t& mark : at == 0 ? found.first(0) : found) mark += static_cast<std::uint32_t>(at);
    marks += found.size();
  }
  if (!text.empty()) std::fill_n(&marks_[marks], columns, static_cast<std::uint32_t>(text.size() - 1));
  marks_end_ = marks_.data() + marks;
  piece.text = text.data();
  piece.size = text.size();
  piece.at = piece.lines = 0;
  piece.mark = marks_.data();
  piece.delimiter = dialect_.delimiter;
}

[[gnu::always_inline]] inline CsvCell CsvSplitter::take_bare(const char* text, std::size_t from,
                                                             const std::uint32_t*& mark) {
  while (text[*mark] == '"') ++mark;
  std::string_view cell(text + from, text + *mark);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  if (!has_escapes_ || dialect_.escapes != Escapes::all || cell == "\\N" || cell.find('\\') == std::string_view::npos)
      [[likely]]
    return {cell};
  return {keep(unescaped(cell, false, dialect_.escapes)), true};
}

[[gnu::always_inline]] inline CsvCell CsvSplitter::take_quoted(const char* text, std::size_t from,
                                                               const std::uint32_t*& mark, std::size_t index) {
  quoted_from = from;
  bool has_quotes = false;
  for (++mark; text[*mark] != '"' || text[*mark + 1] == '"'; ++mark) {
    if (mark + 1 >= marks_end_) return {};
    const char special = text[*mark];
    lines += special == '\r' || (special == '\n' && text[*mark - 1] != '\r') ? 1 : 0;
    has_quotes = has_quotes || special == '"';
    mark += special == '"' ? 1 : 0;
  }
  const std::string_view cell(text + from + 1, text + *mark);
  if (cell.size() > kLongestQuotedCell) [[unlikely]]
    return {};
  const std::size_t after = *mark++ + 1;
  while (text[*mark] == '"') ++mark;
  if (after != *mark && !std::all_of(text + after, text + *mark, [this](char c) { return is_blank(c); })) [[unlikely]] {
    // In `"Blue" river` the quotes are text, and the cell ends where it would without them.
    const std::array ends{dialect_.delimiter, '\n', '\r'};
    if (dialect_.may_have_stray_quotes && !cell.ends_with('\\') &&
        cell.find_first_of({ends.data(), ends.size()}) == std::string_view::npos)
      return take_bare(text, from, mark);
    malformed = index;
  }
  const bool is_escaped = has_quotes || (has_escapes_ && cell.find('\\') != std::string_view::npos);
  return CsvCell{is_escaped ? keep(unescaped(cell, true, dialect_.escapes)) : cell, true};
}

bool CsvSplitter::split(CsvPiece& piece, std::size_t most) {
  const char* const text = piece.text;
  if (cells_.size() != most) cells_.resize(most);
  malformed.reset();
  lines = 1;
  quoted_from = piece.at;
  CsvCell* const cells = cells_.data();
  const std::uint32_t* mark = piece.mark;
  std::size_t index = 0;
  std::size_t last_filled = 0;
  for (std::size_t from = piece.at;; from = *mark++ + 1) {
    while (is_blank(text[from])) ++from;
    const auto [cell, is_literal] =
        text[from] == '"' && dialect_.has_quotes ? take_quoted(text, from, mark, index) : take_bare(text, from, mark);
    if (cell.data() == nullptr) return false;
    if (index < most) cells[index] = {{cell.data(), cell.size()}, is_literal};
    ++index;
    if (!cell.empty()) last_filled = index;
    if (text[*mark] != piece.delimiter) break;
  }
  if (has_escapes_) [[unlikely]] {
    // The piece's last line end may be escaped.
    if (mark >= marks_end_) return false;
    char previous = 0;
    lines = count_lines({text + piece.at, text + *mark + 1}, previous);
  }
  count = index;
  filled = last_filled;
  piece.at = next_line(text, *mark);
  piece.mark = mark + (piece.at - *mark);
  piece.lines += lines;
  return true;
}

std::string_view CsvSplitter::keep(std::string text) {
  const std::size_t size = text.size();
  return {kept_.emplace_front(std::move(text)).append(kPadding, '\0').data(), size};
}

}  // namespace mr::detail
