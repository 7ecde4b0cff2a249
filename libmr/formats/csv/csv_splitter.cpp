#include "formats/csv/csv_splitter.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "formats/scan.hpp"
#include "storage/file.hpp"

namespace mr::detail {

void fail_unclosed_quote() {
  throw Error(
      fmt::format("a quoted field has no closing quote, before the end of the file or within {} MiB.\nDouble the "
                  "quotes inside a field.",
                  kLongestQuotedCell >> 20));
}

void CsvSplitter::start(CsvPiece& piece, std::string_view text, std::size_t columns) {
  constexpr std::size_t kStep = 16 << 10;
  kept_.clear();
  std::size_t marks = 0;
  for (std::size_t at = 0; at < text.size(); at += kStep) {
    marks_.resize(std::max(marks_.size(), marks + std::min(kStep, text.size()) + kScanSlack + columns));
    const std::span<std::uint32_t> found(&marks_[marks],
                                         scanner().csv_marks(text.substr(at, kStep), piece.delimiter, &marks_[marks]));
    for (std::uint32_t& mark : at == 0 ? found.first(0) : found) mark += static_cast<std::uint32_t>(at);
    marks += found.size();
  }
  if (!text.empty()) std::fill_n(&marks_[marks], columns, static_cast<std::uint32_t>(text.size() - 1));
  marks_end_ = marks_.data() + marks;
  piece.text = text.data();
  piece.size = text.size();
  piece.at = piece.lines = 0;
  piece.mark = marks_.data();
}

bool CsvSplitter::split(CsvPiece& piece, std::size_t most) {
  const char* const text = piece.text;
  const char delimiter = piece.delimiter;
  const auto is_blank = [delimiter](char c) { return c <= ' ' && (c == ' ' || c == '\t') && c != delimiter; };
  if (cells_.size() != most) cells_.resize(most);
  malformed.reset();
  std::string_view* const cells = cells_.data();
  const std::uint32_t* mark = piece.mark;
  std::size_t lines = 1;
  std::size_t index = 0;
  std::size_t last_filled = 0;
  for (std::size_t from = piece.at;; from = *mark++ + 1) {
    while (is_blank(text[from])) ++from;
    std::string_view cell;
    if (text[from] == '"') {
      bool has_quotes = false;
      for (++mark; text[*mark] != '"' || text[*mark + 1] == '"'; ++mark) {
        if (mark + 1 >= marks_end_) return false;
        const char special = text[*mark];
        lines += special == '\r' || (special == '\n' && text[*mark - 1] != '\r') ? 1 : 0;
        has_quotes = has_quotes || special == '"';
        mark += special == '"' ? 1 : 0;
      }
      cell = {text + from + 1, text + *mark};
      if (cell.size() > kLongestQuotedCell) [[unlikely]]
        return false;
      if (has_quotes) cell = keep(boost::replace_all_copy(std::string(cell), "\"\"", "\""));
      for (from = *mark++ + 1; text[*mark] == '"';) ++mark;
      if (from != *mark && !std::all_of(text + from, text + *mark, is_blank)) malformed = index;
    } else {
      while (text[*mark] == '"') ++mark;
      for (cell = {text + from, text + *mark}; !cell.empty() && is_blank(cell.back());) cell.remove_suffix(1);
    }
    if (index < most) cells[index] = cell;
    ++index;
    if (!cell.empty()) last_filled = index;
    if (text[*mark] != delimiter) break;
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
