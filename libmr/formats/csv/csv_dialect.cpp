#include "formats/csv/csv_dialect.hpp"

#include <mr/detail/bytes.hpp>

namespace mr::detail {

std::string_view EscapeMask::apply(std::string_view text) {
  if (escapes_ == Escapes::none || text.empty()) return text;
  if (!follows_backslash_ && text.find('\\') == std::string_view::npos) return text;
  copy_.assign(text).append(kPadding, '\0');
  const auto after_backslash = [&](std::size_t from) { return std::min(text.find('\\', from), text.size()) + 1; };
  std::size_t at = follows_backslash_ ? 0 : after_backslash(0);
  for (; at < text.size(); at = after_backslash(at + 1)) {
    if (escapes_ == Escapes::all || text[at] == '"') copy_[at] = '\\';
  }
  follows_backslash_ = at == text.size();
  return {copy_.data(), text.size()};
}

std::string unescaped(std::string_view cell, bool is_quoted, Escapes escapes) {
  constexpr std::string_view kLetters = "0btnvfrZ";
  constexpr std::string_view kMeanings("\0\b\t\n\v\f\r\x1A", kLetters.size());
  std::string text;
  text.reserve(cell.size() + kPadding);
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const bool is_escape =
        cell[at] == '\\' && at + 1 < cell.size() &&
        (escapes == Escapes::all || (escapes == Escapes::quoted && (cell[at + 1] == '"' || cell[at + 1] == '\\')));
    if (is_escape || (is_quoted && cell[at] == '"')) ++at;
    const std::size_t letter = is_escape ? kLetters.find(cell[at]) : std::string_view::npos;
    text += letter == std::string_view::npos ? cell[at] : kMeanings[letter];
  }
  return text;
}

}  // namespace mr::detail
