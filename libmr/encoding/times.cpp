#include <fmt/format.h>
#include <mr/time.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace mr::detail {
namespace {

class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  /// -1 unless there are enough digits.
  int number(std::size_t least, std::size_t most) {
    int value = 0;
    std::size_t count = 0;
    for (; count < most && is_at_digit(); ++count, rest_.remove_prefix(1)) value = 10 * value + (rest_.front() - '0');
    return count < least ? -1 : value;
  }

  /// Takes the next character if it is one of these, and returns it.
  char one_of(std::string_view characters) {
    if (rest_.empty() || std::find(characters.begin(), characters.end(), rest_.front()) == characters.end()) return 0;
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  bool word(std::string_view wanted) { return rest_.starts_with(wanted) && (rest_.remove_prefix(wanted.size()), true); }
  [[nodiscard]] bool is_at_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }
  [[nodiscard]] std::size_t digits_ahead() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

using Day = std::optional<std::chrono::sys_days>;

Day calendar_day(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  return month > 0 && day > 0 && date.ok() ? Day(date) : std::nullopt;
}

/// 2024-091, of which the year has been read.
Day ordinal_day(TimeText& text, int year) {
  const std::chrono::sys_days day = *calendar_day(year, 1, 1) + std::chrono::days(text.number(3, 3) - 1);
  return std::chrono::year_month_day(day).year() == std::chrono::year(year) ? Day(day) : std::nullopt;
}

/// 2024-W13-7, from the week on. A week belongs to the year of its Thursday.
Day day_of_week(TimeText& text, int year) {
  const int week = text.number(2, 2);
  const int weekday = text.word("-") || text.is_at_digit() ? text.number(1, 1) : 1;
  const std::chrono::sys_days first_thursday = std::chrono::year(year) / 1 / std::chrono::Thursday[1];
  const std::chrono::sys_days thursday = first_thursday + std::chrono::weeks(week - 1);
  if (weekday < 1 || weekday > 7 || std::chrono::year_month_day(thursday).year() != std::chrono::year(year))
    return std::nullopt;
  return thursday + std::chrono::days(weekday - 4);
}

/// A year, a month or a week alone stands for its first day.
Day day_after_year(TimeText& text) {
  constexpr int kLastYear = 32'000;
  const char sign = text.one_of("+-");
  const int digits = text.number(4, sign == 0 ? 4 : 6);
  if (digits < 0 || digits > kLastYear) return std::nullopt;
  const int year = sign == '-' ? -digits : digits;
  if (text.is_at_end()) return sign == 0 ? calendar_day(year, 1, 1) : std::nullopt;
  const char separator = text.one_of("-/.");
  const bool is_iso = separator == 0 || separator == '-';
  if (is_iso && text.word("W")) return day_of_week(text, year);
  const std::size_t ahead = text.digits_ahead();
  if (is_iso && ahead == 3) return ordinal_day(text, year);
  if (separator == 0 && ahead != 4) return std::nullopt;
  const int month = text.number(1, 2);
  if (separator == '-' && ahead == 2 && text.is_at_end()) return calendar_day(year, month, 1);
  if (separator != 0 && text.one_of({&separator, 1}) == 0) return std::nullopt;
  return calendar_day(year, month, text.number(1, 2));
}

Day day_before_year(TimeText& text, DateOrder order) {
  const int first = text.number(1, 2);
  const char separator = text.one_of("-/.");
  const int second = text.number(1, 2);
  const int year = separator != 0 && text.one_of({&separator, 1}) != 0 ? text.number(4, 4) : -1;
  if (year < 0) return std::nullopt;
  return order == DateOrder::dmy ? calendar_day(year, second, first) : calendar_day(year, first, second);
}

/// With or without colons. Whichever of hours, minutes and seconds comes last may have a fraction.
bool add_time_of_day(TimeText& text, bool needs_minutes, Moment& moment) {
  const int hour = text.number(1, 2);
  const auto has_more = [&text] { return text.word(":") || text.is_at_digit(); };
  const bool has_minutes = has_more();
  const int minute = has_minutes ? text.number(2, 2) : 0;
  const bool has_seconds = has_minutes && has_more();
  const int second = has_seconds ? text.number(2, 2) : 0;
  std::chrono::nanoseconds fraction{};
  if (text.one_of(".,") != 0) {
    if (!text.is_at_digit()) return false;
    for (std::int64_t unit = std::int64_t{100'000'000} * (has_seconds   ? 1
                                                          : has_minutes ? 60
                                                                        : 3600);
         text.is_at_digit(); unit /= 10)
      fraction += std::chrono::nanoseconds(unit * text.number(1, 1));
  }
  moment.second += std::chrono::seconds(3600 * hour + 60 * minute + second) + floor<std::chrono::seconds>(fraction);
  moment.fraction = fraction % std::chrono::seconds(1);
  const bool is_end_of_day = hour == 24 && minute == 0 && second == 0 && fraction.count() == 0;
  return hour >= 0 && (hour < 24 || is_end_of_day) && minute >= 0 && minute < 60 && second >= 0 && second <= 60 &&
         (has_minutes || !needs_minutes);
}

bool apply_zone(TimeText& text, Moment& moment) {
  text.word(" ");
  const char sign = text.word("\u2212") ? '-' : text.one_of("+-");
  if (sign == 0) return text.one_of("Zz") != 0 || text.word("UTC");
  const int hours = text.number(2, 2);
  const int minutes = text.word(":") || text.is_at_digit() ? text.number(2, 2) : 0;
  moment.second -= std::chrono::minutes((sign == '-' ? -1 : 1) * (60 * hours + minutes));
  return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
}

}  // namespace

bool parse_moment(std::string_view text, Moment& moment, DateOrder order) {
  TimeText in(text);
  const Day day = order != DateOrder::ymd && in.digits_ahead() <= 2 ? day_before_year(in, order) : day_after_year(in);
  if (!day) return false;
  moment = {*day};
  if (in.is_at_end()) return true;
  const char before_time = in.one_of("Tt ");
  return before_time != 0 && add_time_of_day(in, before_time == ' ', moment) &&
         (in.is_at_end() || (apply_zone(in, moment) && in.is_at_end()));
}

char* write_moment(char* to, const Moment& moment, bool with_time) {
  // Past the years that the calendar has, there is only the count.
  constexpr std::int64_t kFarthest = std::int64_t{30'000} * 365 * 86'400;
  const std::int64_t seconds = moment.second.time_since_epoch().count();
  if (seconds > kFarthest || seconds < -kFarthest) return fmt::format_to(to, "@{}", seconds);
  const auto day = std::chrono::floor<std::chrono::days>(moment.second);
  const std::chrono::year_month_day date(day);
  const auto year = static_cast<int>(date.year());
  if (year < 0 || year > 9999) *to++ = year < 0 ? '-' : '+';
  to = fmt::format_to(to, "{:04}-{:02}-{:02}", std::abs(year), static_cast<unsigned>(date.month()),
                      static_cast<unsigned>(date.day()));
  if (!with_time) return to;
  const std::chrono::hh_mm_ss time(moment.second - day);
  to = fmt::format_to(to, "T{:02}:{:02}:{:02}.{:09}", time.hours().count(), time.minutes().count(),
                      time.seconds().count(), moment.fraction.count());
  while (std::string_view(to - 3, 3) == "000") to -= 3;
  if (to[-1] == '.') --to;
  *to = 'Z';
  return to + 1;
}

}  // namespace mr::detail
