/// The parts of parsing and printing values that need no template.
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <mr/detail/parse.hpp>
#include <mr/detail/sum_folds.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>

namespace mr::detail {
namespace {

constexpr std::size_t kShownBytes = 80;

}  // namespace

std::string in_quotes(std::string_view text) {
  return fmt::format("{:?}{}", text.substr(0, kShownBytes), text.size() > kShownBytes ? "..." : "");
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\n\t\"\\", at), text.size());
    const std::string escaped = fmt::format("{:?}", text.substr(at, end - at));
    shown.append(escaped, 1, escaped.size() - 2).append(text.substr(end, 1));
    at = end + 1;
  }
  return shown;
}

std::string_view Excerpt::text() const { return cursor_ == nullptr ? "" : std::string_view(bytes_.data(), cursor_); }

void Excerpt::make_room(std::size_t size) {
  const std::size_t kept = std::min(text().size(), kShownBytes + 1);
  bytes_.resize(kept + size + kPadding);
  cursor_ = bytes_.data() + kept;
  limit_ = cursor_ + size;
}

void TextBuffer::make_room(std::size_t size) {
  const std::size_t kept = text().size();
  bytes_.resize(2 * kept + size + 1 + kPadding);
  cursor_ = bytes_.data() + kept;
  limit_ = bytes_.data() + bytes_.size() - kPadding;
}

void fail_damaged_row() { throw Error("a row is not of the file's type: the record file is damaged."); }

bool parse_bool(std::string_view text, bool& value) {
  value = text == "1" || boost::iequals(text, "true");
  return value || text == "0" || boost::iequals(text, "false");
}

std::optional<std::string> whole_number_in(std::string_view text) {
  constexpr int kMostDigits = 20;
  const std::size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::int16_t exponent = 0;
  if (exponent_at != text.size() && !parse_with_library(text.substr(exponent_at + 1), exponent)) return std::nullopt;
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::string digits(text.substr(sign, exponent_at - sign));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  if (point == 0 || digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const std::int64_t whole = std::max<std::int64_t>(static_cast<std::int64_t>(point) + exponent, 0);
  if (exponent > kMostDigits || digits.find_first_not_of('0', static_cast<std::size_t>(whole)) != std::string::npos)
    return std::nullopt;
  digits.resize(static_cast<std::size_t>(whole), '0');
  return std::string(text.substr(0, sign)) + '0' + digits;
}

void fail_to_parse(std::string_view text, const std::string& expected) {
  throw BadRecord(fmt::format("{} is not {}.", in_quotes(text), expected));
}

void fail_sum_overflow(WideSum sum, std::size_t bits, bool is_signed) {
  throw Error(fmt::format("the sum {} overflows {} {}-bit integer.\nSum values of a wider type, such as {}.", sum,
                          is_signed ? "a signed" : "an unsigned", bits, bits < 64 ? "std::int64_t" : "double"));
}

}  // namespace mr::detail
