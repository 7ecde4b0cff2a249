#include <fmt/format.h>
#include <mr/time.hpp>

#include <algorithm>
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
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

bool add_time_of_day(TimeText& text, Moment& moment) {
  const int hour = text.number(1, 2);
  const int minute = text.word(":") ? text.number(2, 2) : -1;
  const int second = text.word(":") ? text.number(2, 2) : 0;
  if (text.one_of(".,") != 0) {
    if (!text.is_at_digit()) return false;
    for (int unit = 100'000'000; text.is_at_digit(); unit /= 10)
      moment.fraction += std::chrono::nanoseconds(unit * text.number(1, 1));
  }
  moment.second += std::chrono::seconds(3600 * hour + 60 * minute + second);
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
}

bool apply_zone(TimeText& text, Moment& moment) {
  text.word(" ");
  const char sign = text.one_of("+-");
  if (sign == 0) return text.one_of("Zz") != 0 || text.word("UTC");
  const int hours = text.number(2, 2);
  const int minutes = text.word(":") || text.is_at_digit() ? text.number(2, 2) : 0;
  moment.second -= std::chrono::minutes((sign == '-' ? -1 : 1) * (60 * hours + minutes));
  return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
}

}  // namespace

bool parse_moment(std::string_view text, Moment& moment) {
  TimeText in(text);
  const int year = in.number(4, 4);
  const char separator = in.one_of("-/.");
  const int month = in.number(1, 2);
  const int day = separator != 0 && in.one_of({&separator, 1}) != 0 ? in.number(1, 2) : -1;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (year < 0 || month < 0 || day < 0 || !date.ok()) return false;
  moment = {std::chrono::sys_days(date)};
  return in.is_at_end() || (in.one_of("Tt ") != 0 && add_time_of_day(in, moment) &&
                            (in.is_at_end() || (apply_zone(in, moment) && in.is_at_end())));
}

char* write_moment(char* to, const Moment& moment, bool with_time) {
  // Past the years that the calendar has, there is only the count.
  constexpr std::int64_t kFarthest = std::int64_t{30'000} * 365 * 86'400;
  const std::int64_t seconds = moment.second.time_since_epoch().count();
  if (seconds > kFarthest || seconds < -kFarthest) return fmt::format_to(to, "@{}", seconds);
  const auto day = std::chrono::floor<std::chrono::days>(moment.second);
  const std::chrono::year_month_day date(day);
  to = fmt::format_to(to, "{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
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
