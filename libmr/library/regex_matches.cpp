#include <boost/container/small_vector.hpp>
#include <fmt/core.h>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/library.hpp>
#include <re2/re2.h>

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

std::optional<std::string_view> RegexMatches::next_match(std::string_view line, std::size_t& at) const {
  // A null text would make every group look as if it took no part.
  const re2::StringPiece text(line.empty() ? "" : line.data(), line.size());
  boost::container::small_vector<re2::StringPiece, 4> groups(static_cast<std::size_t>(group_) + 1);
  while (at <= text.size() && regex_->Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), group_ + 1)) {
    at = static_cast<std::size_t>(groups[0].end() - text.begin());
    if (groups[0].empty()) {
      // On to the next character, not into the middle of this one.
      for (++at; at < text.size() && (text[at] & 0xC0) == 0x80;) ++at;
    }
    if (groups.back().data() != nullptr) return std::string_view(groups.back().data(), groups.back().size());
  }
  return std::nullopt;
}

}  // namespace mr
