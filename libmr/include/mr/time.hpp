/// Points in time as fields of rows. Any std::chrono::sys_time will do.
#pragma once

#include <mr/codec.hpp>

#include <chrono>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace mr {

using Date = std::chrono::sys_days;
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

template <class Duration>
struct Codec<std::chrono::sys_time<Duration>> {
  static typename Duration::rep encode(std::chrono::sys_time<Duration> time) { return time.time_since_epoch().count(); }
  static std::chrono::sys_time<Duration> decode(typename Duration::rep count) {
    return std::chrono::sys_time<Duration>(Duration(count));
  }
};

/// How a date is written that does not begin with a year of four digits.
enum class DateOrder { ymd, dmy, mdy };

namespace detail {

template <class T>
concept TimePoint = std::same_as<T, std::chrono::sys_time<typename T::duration>>;

/// Wide enough for any of them.
struct Moment {
  std::chrono::sys_seconds second;
  std::chrono::nanoseconds fraction{};
};

/// ISO 8601, in UTC unless it names an offset. The time of day may be left out.
bool parse_moment(std::string_view text, Moment& moment, DateOrder order = DateOrder::ymd);

/// How a file writes its times: see CsvOptions::time_format.
class TimeFormat {
 public:
  /// Throws UsageError for a format that cannot be read with certainty.
  explicit TimeFormat(std::string_view formats = {}, DateOrder order = DateOrder::ymd);

  [[nodiscard]] bool parse(std::string_view text, Moment& moment) const;
  [[nodiscard]] bool is_set() const { return !formats_.empty(); }

 private:
  std::vector<std::string> formats_;
  DateOrder order_;
};

/// Writes at most 48 bytes, and returns their end.
char* write_moment(char* to, const Moment& moment, bool with_time);

/// False if a time of day would be lost, or T cannot hold it. Finer fractions than T has are dropped.
template <TimePoint T>
bool parse_time(std::string_view text, T& time, const TimeFormat* format = nullptr) {
  using Seconds = std::chrono::duration<double>;
  using Duration = typename T::duration;
  Moment moment;
  if (!(format != nullptr ? format->parse(text, moment) : parse_moment(text, moment)) ||
      abs(Seconds(moment.second.time_since_epoch())) + Seconds(1) > Seconds(Duration::max()))
    return false;
  time = std::chrono::floor<Duration>(moment.second) + std::chrono::floor<Duration>(moment.fraction);
  return std::chrono::floor<std::chrono::seconds>(time) == moment.second;
}

template <TimePoint T>
char* write_time(char* to, T time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return write_moment(to, {second, std::chrono::floor<std::chrono::nanoseconds>(time - second)},
                      typename T::duration(1) < std::chrono::days(1));
}

}  // namespace detail
}  // namespace mr
