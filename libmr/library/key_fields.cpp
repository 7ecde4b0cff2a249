#include <fmt/core.h>
#include <kj/encoding.h>
#include <mr/detail/encoding.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/key_fields.hpp>
#include <mr/keys.hpp>
#include <re2/re2.h>

namespace mr {
namespace {

void invert(char* from, const char* end) {
  for (; from != end; ++from) *from = static_cast<char>(~*from);
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  return std::exchange(text, text.substr(count)).substr(0, count);
}

/// The sign, the count of whole digits, and all digits. What follows the number is ignored.
char* write_ordered_number(char* to, std::string_view text) {
  constexpr std::size_t kManyDigits = 0xFF;
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  while (text.starts_with('0')) text.remove_prefix(1);
  const std::string_view whole = take_digits(text);
  std::string_view fraction = text.starts_with('.') ? take_digits(text = text.substr(1)) : "";
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  const bool is_below_zero = is_negative && !(whole.empty() && fraction.empty());
  *to++ = is_below_zero ? 1 : 2;
  char* const magnitude = to;
  to = detail::store(to, static_cast<std::uint8_t>(std::min(whole.size(), kManyDigits)));
  if (whole.size() >= kManyDigits) to = detail::encode<detail::Role::key>(to, whole.size());
  to = std::copy(fraction.begin(), fraction.end(), std::copy(whole.begin(), whole.end(), to));
  *to++ = 0;
  if (is_below_zero) invert(magnitude, to);
  return to;
}

}  // namespace

KeyFields::KeyFields(std::string_view options, char separator) : separator_(separator) {
  const RE2 option(R"(\s*-(?:([nr]+)|k\s*([1-9]\d{0,8})(?:\.([1-9]\d{0,8}))?([nr]*))"
                   R"((?:,([1-9]\d{0,8})(?:\.(\d{1,9}))?([nr]*))?)(?:\s+|$))");
  const auto number = [](const std::string& digits, std::size_t unset) {
    return digits.empty() ? unset : std::stoul(digits);
  };
  std::string global_letters;
  std::vector<std::string> own_letters;
  re2::StringPiece rest(options.data(), options.size());
  std::array<std::string, 7> part;
  while (RE2::Consume(&rest, option, part.data(), &part[1], &part[2], &part[3], &part[4], &part[5], &part[6])) {
    global_letters += part[0];
    if (!part[0].empty()) continue;
    ranges_.push_back({number(part[1], 1), number(part[2], 1), number(part[4], 0), number(part[5], 0)});
    own_letters.push_back(part[3] + part[6]);
  }
  if (!RE2::FullMatch(rest, "\\s*"))
    throw UsageError(fmt::format("the key fields {} are not like -k2,2nr -k1.3,1.5.", detail::in_quotes(options)));
  has_options_ = !ranges_.empty() || !global_letters.empty();
  if (ranges_.empty()) ranges_.emplace_back();
  own_letters.resize(ranges_.size());
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const std::string& letters = own_letters[i].empty() ? global_letters : own_letters[i];
    ranges_[i].is_numeric = letters.find('n') != std::string::npos;
    ranges_[i].is_reversed = letters.find('r') != std::string::npos;
  }
}

std::optional<std::string_view> KeyFields::select(std::string_view key, const Range& range) const {
  const auto end_of_field = [&](std::size_t start) {
    while (start < key.size() && key[start] != separator_) ++start;
    return start;
  };
  // Past the end of the key, if that has too few fields.
  const auto start_of = [&](std::size_t field, std::size_t known_field, std::size_t start) {
    for (; known_field < field && start <= key.size(); ++known_field) start = end_of_field(start) + 1;
    return start;
  };
  const std::size_t first_field = start_of(range.first_field, 1, 0);
  const std::size_t first = first_field + range.first_character - 1;
  if (first >= key.size()) return std::nullopt;
  if (range.last_field == 0) return key.substr(first);
  const std::size_t last_field = range.last_field >= range.first_field
                                     ? start_of(range.last_field, range.first_field, first_field)
                                     : start_of(range.last_field, 1, 0);
  const std::size_t end = range.last_character == 0 ? end_of_field(last_field) : last_field + range.last_character;
  return key.substr(first, std::max(end, first) - first);
}

std::string_view KeyFields::sort_key(std::string_view key) {
  constexpr std::size_t kMostMarks = 16;
  const std::size_t bound = ranges_.size() * (2 * key.size() + kMostMarks) + detail::kPadding;
  if (sort_key_.size() < bound) sort_key_.resize(bound);
  char* to = sort_key_.data();
  for (const Range& range : ranges_) {
    char* const start = to;
    const std::optional<std::string_view> text = select(key, range);
    to =
        text && range.is_numeric ? write_ordered_number(to, *text) : detail::encode<detail::Role::key, false>(to, text);
    if (range.is_reversed) invert(start, to);
  }
  return {sort_key_.data(), to};
}

std::uint32_t KeyFields::partition(std::string_view key, std::uint32_t partitions) const {
  std::uint32_t hash = 0;
  if (has_options_) {
    for (const Range& range : ranges_) hash = detail::java_hash(select(key, range).value_or(""), hash);
  } else {
    for (const char16_t unit : kj::encodeUtf16({key.data(), key.size()})) hash = 31 * hash + unit;
  }
  return (hash & 0x7FFFFFFF) % partitions;
}

}  // namespace mr
