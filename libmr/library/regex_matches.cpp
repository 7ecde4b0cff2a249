#include <boost/container/small_vector.hpp>
#include <fmt/core.h>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/library.hpp>
#include <re2/re2.h>
#include <simdjson.h>

namespace mr {

RegexMatches::RegexMatches(const std::string& pattern, int group)
    : regex_(std::make_shared<RE2>(pattern, RE2::Quiet)), group_(group) {
  if (!regex_->ok())
    throw UsageError(fmt::format("the pattern {} is malformed: {}.", detail::in_quotes(pattern), regex_->error()));
  if (group < 0 || group > regex_->NumberOfCapturingGroups()) {
    throw UsageError(fmt::format("the pattern {} has no group {}.", detail::in_quotes(pattern), group));
  }
}

void RegexMatches::setup() { regex_ = std::make_shared<RE2>(regex_->pattern(), regex_->options()); }

// A null text would make every group look as if it took no part.
RegexMatches::Search::Search(std::string_view text) : line(text.empty() ? "" : text) {
  if (simdjson::validate_utf8(line)) return;
  for (std::string_view rest = line, character; !rest.empty(); rest.remove_prefix(character.size())) {
    const auto first = static_cast<unsigned char>(rest.front());
    character = rest.substr(0, static_cast<std::size_t>(std::max(std::countl_one(first), 1)));
    if (first < 0x80 || simdjson::validate_utf8(character)) {
      as_utf8 += character;
      continue;
    }
    character = rest.substr(0, 1);
    widened.push_back(as_utf8.size());
    as_utf8 += {static_cast<char>(0xC0 | first >> 6), static_cast<char>(0x80 | (first & 0x3F))};
  }
}

std::optional<std::string_view> RegexMatches::next_match(Search& search) const {
  const std::string_view searched = search.widened.empty() ? search.line : search.as_utf8;
  const re2::StringPiece text(searched.data(), searched.size());
  const auto in_line = [&](const char* place) {
    const auto offset = static_cast<std::size_t>(place - text.data());
    return search.line.data() + offset - (std::ranges::lower_bound(search.widened, offset) - search.widened.begin());
  };
  std::size_t& at = search.at;
  boost::container::small_vector<re2::StringPiece, 4> groups(static_cast<std::size_t>(group_) + 1);
  while (at <= text.size() && regex_->Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), group_ + 1)) {
    at = static_cast<std::size_t>(groups[0].end() - text.begin());
    if (groups[0].empty()) {
      // On to the next character, not into the middle of this one.
      for (++at; at < text.size() && (text[at] & 0xC0) == 0x80;) ++at;
    }
    if (groups.back().data() != nullptr)
      return std::string_view(in_line(groups.back().begin()), in_line(groups.back().end()));
  }
  return std::nullopt;
}

}  // namespace mr
