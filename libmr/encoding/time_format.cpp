// Times that are not written as ISO 8601 has them.
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <mr/error.hpp>
#include <mr/time.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <ctime>
#include <optional>

namespace mr::detail {
namespace {

constexpr std::int64_t kNanosecondsInASecond = 1'000'000'000;

/// Of a format that is a count since 1970.
std::optional<std::int64_t> counts_in_a_second(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 5> kUnits{
      {{"epoch", 1}, {"%s", 1}, {"epoch_ms", 1000}, {"epoch_us", 1'000'000}, {"epoch_ns", kNanosecondsInASecond}}};
  const auto* const unit = std::ranges::find(kUnits, format, [](const auto& entry) { return entry.first; });
  return unit == kUnits.end() ? std::nullopt : std::optional(unit->second);
}

/// Takes the digits from the front of `text`, as the fraction of a unit of that many nanoseconds.
std::chrono::nanoseconds take_fraction(std::string_view& text, std::int64_t unit) {
  std::chrono::nanoseconds fraction{};
  for (; !text.empty() && text.front() >= '0' && text.front() <= '9'; text.remove_prefix(1))
    fraction += std::chrono::nanoseconds((unit /= 10) * (text.front() - '0'));
  return fraction;
}

bool parse_count(std::string_view text, std::int64_t per_second, Moment& moment) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{}) return false;
  const std::int64_t unit = kNanosecondsInASecond / per_second;
  std::chrono::nanoseconds part(count % per_second * unit);
  std::string_view rest(end, text.end());
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    part += (text.starts_with('-') ? -1 : 1) * take_fraction(rest, unit);
  }
  // A count of smaller units would pass for a time thousands of years away.
  constexpr std::int64_t kFarthestSecond = 100'000'000'000;
  if (!rest.empty() || count / per_second > kFarthestSecond || count / per_second < -kFarthestSecond) return false;
  const auto borrowed = floor<std::chrono::seconds>(part);
  moment = {std::chrono::sys_seconds(std::chrono::seconds(count / per_second) + borrowed), part - borrowed};
  return true;
}

/// Where it stopped, or null. Months are in English, whatever the program's locale is.
const char* scan_time(const std::string& text, const std::string& format, std::tm& fields) {
  static const locale_t kEnglish = newlocale(LC_ALL_MASK, "C", nullptr);
  fields = {};
  fields.tm_mday = 1;
  return strptime_l(text.c_str(), format.c_str(), &fields, kEnglish);
}

bool parse_formatted(std::string text, std::string format, Moment& moment) {
  std::tm fields{};
  std::chrono::nanoseconds fraction{};
  // strptime has no %f, so it and its digits are cut out first.
  if (const std::size_t at = format.find("%f"); at != std::string::npos) {
    const char* const digits = scan_time(text, format.substr(0, at), fields);
    if (digits == nullptr) return false;
    std::string_view rest(digits, text.c_str() + text.size());
    fraction = take_fraction(rest, kNanosecondsInASecond);
    text = std::string(text.c_str(), digits).append(" ").append(rest);
    format.replace(at, 2, " ");
  }
  if (scan_time(text, format, fields) != text.c_str() + text.size()) return false;
  const std::chrono::year_month_day date =
      std::chrono::year(1900 + fields.tm_year) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!date.ok()) return false;
  const std::chrono::seconds time(3600 * fields.tm_hour + 60 * fields.tm_min + fields.tm_sec - fields.tm_gmtoff);
  moment = {std::chrono::sys_days(date) + time, fraction};
  return true;
}

/// strptime passes over some conversions, such as the name of a zone, and would give another time.
void check_time_format(const std::string& format) {
  std::string conversions;
  for (std::size_t at = 0; (at = format.find('%', at)) != std::string::npos; at += 2)
    conversions += format.c_str()[at + 1];
  const auto has_any = [&](const char* letters) { return conversions.find_first_of(letters) != std::string::npos; };
  if (has_any("YyFD") && conversions.find_first_not_of("YyFDmbBhdejaAHIMSTRrpfznt%") == std::string::npos &&
      has_any("I") == has_any("p"))
    return;
  throw UsageError(fmt::format(
      "the time format {:?} cannot be read.\nIt is epoch, epoch_ms, epoch_us or epoch_ns; or has a year (%Y, %y), and "
      "any of %m, %b, %d, %j, %a, %H, %I with %p, %M, %S, %f and %z.",
      format));
}

}  // namespace

TimeFormat::TimeFormat(std::string_view formats, DateOrder order) : order_(order) {
  if (!formats.empty()) boost::split(formats_, formats, boost::is_any_of("|"));
  for (const std::string& format : formats_) {
    if (!counts_in_a_second(format)) check_time_format(format);
  }
}

bool TimeFormat::parse(std::string_view text, Moment& moment) const {
  for (const std::string& format : formats_) {
    const std::optional<std::int64_t> per_second = counts_in_a_second(format);
    if (per_second ? parse_count(text, *per_second, moment) : parse_formatted(std::string(text), format, moment))
      return true;
  }
  // Digits alone are more likely a damaged time of the format than a short form of ISO 8601.
  const bool is_left_to_formats = is_set() && text.find_first_of("-/.", 1) == std::string_view::npos;
  return !is_left_to_formats && parse_moment(text, moment, order_);
}

}  // namespace mr::detail
