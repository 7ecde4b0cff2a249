#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <mr/detail/csv.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>

#include <algorithm>

#include "formats/scan.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::string_view trim_front(std::string_view text, std::string_view blanks) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

std::string_view trim_back(std::string_view text, std::string_view blanks) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace

CsvScanner::CsvScanner(LineSource& source, CsvDialect dialect, std::size_t columns)
    : source_(source), dialect_(dialect), columns_(columns), blanks_(" \t") {
  std::erase(blanks_, dialect.delimiter);
}

bool CsvScanner::next_piece(std::size_t lines_in_last) {
  text_ = source_.next_piece(lines_in_last);
  if (text_.empty()) return false;
  unquoted_.clear();
  const std::size_t scanned = text_.size() <= LineSource::kPieceBytes ? text_.size() : 0;
  marks_.resize(std::max(marks_.size(), scanned + kScanSlack + columns_));
  const std::size_t count = scanner().csv_marks(text_.substr(0, scanned), dialect_.delimiter, marks_.data());
  std::fill_n(marks_.data() + count, columns_, static_cast<std::uint32_t>(text_.size() - 1));
  return true;
}

std::span<const std::string_view> CsvScanner::split(std::size_t& at) {
  const auto* const end = std::find_if(text_.begin() + at, text_.end(), [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text_.begin() + at, end);
  first_line_ = at == 0 && source_.at_file_start();
  at = next_line(text_.data(), at + line.size());
  if ((first_line_ && dialect_.header) || trim_front(line, blanks_).empty()) return {};

  fields_.clear();
  std::size_t count = 0;
  std::size_t last_filled = 0;
  for (std::string_view rest = line;; rest.remove_prefix(1)) {
    rest = trim_front(rest, blanks_);
    std::string_view field;
    if (rest.starts_with('"')) {
      field = take_quoted(rest);
    } else {
      field = rest.substr(0, rest.find(dialect_.delimiter));
      rest.remove_prefix(field.size());
      field = trim_back(field, blanks_);
    }
    if (++count <= columns_) fields_.push_back(field);
    if (!field.empty()) last_filled = count;
    if (rest.empty()) break;
  }
  if (count == columns_) return fields_;
  if (last_filled == 0) return {};
  fail_field_count(line, count);
}

/// Takes the field from the front of `rest`, up to the delimiter after it.
std::string_view CsvScanner::take_quoted(std::string_view& rest) {
  std::size_t close = rest.find('"', 1);
  while (close != kNone && rest.substr(close).starts_with("\"\"")) close = rest.find('"', close + 2);
  if (close == kNone) {
    throw Error(fmt::format("the field {} has no closing quote on its line.\nA quoted field cannot hold a line break.",
                            quoted(rest)));
  }
  const std::string_view field = rest.substr(1, close - 1);
  rest = trim_front(rest.substr(close + 1), blanks_);
  if (!rest.empty() && rest.front() != dialect_.delimiter) {
    throw Error(fmt::format(
        "the quoted field {} is followed by {}, not by {}.\nDouble the quotes inside a field, or set -D csv.delimiter.",
        quoted(field), quoted(rest), quoted({&dialect_.delimiter, 1})));
  }
  if (field.find('"') == kNone) return field;
  return unquoted_.emplace_front(boost::replace_all_copy(std::string(field), "\"\"", "\""));
}

bool CsvScanner::all_empty() const {
  return std::all_of(fields_.begin(), fields_.end(), [](std::string_view field) { return field.empty(); });
}

void CsvScanner::fail(std::size_t column, const std::string& expected) const {
  const std::string hint =
      fields_[column].empty() ? "\nRead a column that may be empty as std::optional." : header_hint();
  throw Error(
      fmt::format("column {} holds {}, which is not {}.{}", column + 1, quoted(fields_[column]), expected, hint));
}

void CsvScanner::fail_field_count(std::string_view line, std::size_t count) const {
  std::string hint = header_hint();
  for (const char other : {',', ';', '\t', '|'}) {
    if (other == dialect_.delimiter ||
        static_cast<std::size_t>(std::count(line.begin(), line.end(), other)) + 1 != columns_)
      continue;
    if (columns_ > 1)
      hint = fmt::format("\nIt seems to need -D csv.delimiter={}.", other == '\t' ? "tab" : fmt::format("'{}'", other));
  }
  throw Error(
      fmt::format("the line {} has {} field{}, not {}.{}", quoted(line), count, count == 1 ? "" : "s", columns_, hint));
}

std::string CsvScanner::header_hint() const {
  return first_line_ ? "\nIf the first line is a header, pass -D csv.header=true." : "";
}

}  // namespace mr::detail
