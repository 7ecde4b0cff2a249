#include <boost/algorithm/string/predicate.hpp>
#include <mr/detail/row_writers.hpp>
#include <mr/error.hpp>

#include "formats/csv/formulas.hpp"

namespace mr::detail {

CsvRowWriter::CsvRowWriter(OutputPart& part, char delimiter, bool is_verbatim)
    : part_(&part), delimiter_(delimiter), is_verbatim_(is_verbatim) {
  if (std::isalnum(static_cast<unsigned char>(delimiter)) != 0 ||
      std::string_view("\"\r\n+-.").find(delimiter) != std::string_view::npos)
    throw UsageError("a CSV delimiter cannot be a quote, a line end, a letter or part of a number.");
  for (const char special : {delimiter, '"', '\r', '\n'}) is_special_[static_cast<unsigned char>(special)] = true;
}

/// Readers take a bare empty cell or \N for null, drop blanks around a cell, and pass over a byte order mark or a
/// `sep=` line.
bool CsvRowWriter::needs_quotes(std::string_view text) const {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  return text.empty() || is_blank(text.front()) || is_blank(text.back()) || text == "\\N" ||
         text.starts_with("\xEF\xBB\xBF") || (text.size() > 3 && text[3] == '=' && boost::istarts_with(text, "sep")) ||
         std::ranges::any_of(text, [this](char c) { return is_special_[static_cast<unsigned char>(c)]; });
}

void CsvRowWriter::write_text(ByteSink& out, std::string_view text) {
  start_cell(out);
  has_value_ = true;
  const bool is_guarded = !is_verbatim_ && !text.empty() && text.front() <= '@' && needs_formula_guard(text);
  const bool is_quoted = needs_quotes(text) || (is_guarded && delimiter_ == '\'');
  if (is_quoted) out.put('"');
  if (is_guarded) {
    out.put('\'');
    ++part_->guarded_formulas;
  }
  if (!is_quoted) return out.append(text);
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos; text.remove_prefix(quote + 1)) {
    out.append(text.substr(0, quote));
    out.append("\"\"");
  }
  out.append(text);
  out.put('"');
}

}  // namespace mr::detail
