#include "formats/csv/formulas.hpp"

#include <algorithm>
#include <cctype>

namespace mr::detail {
namespace {

/// A name before a parenthesis, as in SUM(; not just digits, as in +1 (555).
bool holds_call(std::string_view text) {
  bool follows_name = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c == '(' && follows_name) return true;
    const bool goes_on = c <= ' ' || ((std::isdigit(c) != 0 || c == '.' || c == '_') && i != 0 && text[i - 1] != ' ');
    follows_name = std::isalpha(c) != 0 || c >= 0x80 || (follows_name && goes_on);
  }
  return false;
}

/// To a program, as in cmd|'/c calc'!A0; to another workbook, as in '[book]sheet'!A1; or a URL.
bool holds_link(std::string_view text) {
  return text.find('!', text.find_first_of("|]")) != std::string_view::npos ||
         text.find("'!") != std::string_view::npos || text.find("://") != std::string_view::npos;
}

}  // namespace

bool needs_formula_guard(std::string_view cell) {
  while (cell.starts_with('\'')) cell.remove_prefix(1);
  while (!cell.empty() && static_cast<unsigned char>(cell.front()) <= ' ') cell.remove_prefix(1);
  if (cell.empty()) return false;
  const char first = cell.front();
  return first == '=' || ((first == '+' || first == '-' || first == '@') && (holds_call(cell) || holds_link(cell)));
}

}  // namespace mr::detail
