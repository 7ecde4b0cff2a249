#pragma once

#include <mr/mr.hpp>

struct StationId {
  std::string_view usaf;
  std::string_view wban;

  [[nodiscard]] std::string text() const { return std::string(usaf).append("-").append(wban); }
};

/// The id and the name, with its padding, from a line of NOAA's station list; nothing for its headings.
inline std::optional<std::pair<StationId, std::string_view>> parse_station(std::string_view line) {
  if (line.size() < 42 || line.substr(0, 6).find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  return std::pair{StationId{line.substr(0, 6), line.substr(7, 5)}, line.substr(13, 29)};
}

/// One line of NOAA's Integrated Surface Database, as in the NCDC examples of "Hadoop: The Definitive Guide".
class WeatherRecord {
 public:
  static bool is_blank(std::string_view line) { return line.find_first_not_of(" \t") == std::string_view::npos; }

  explicit WeatherRecord(std::string_view line) : line_(line) {
    if (line.size() < 93) throw mr::BadRecord("a weather record has at least 93 characters, and this line is shorter.");
  }

  [[nodiscard]] StationId station() const { return {line_.substr(4, 6), line_.substr(10, 5)}; }
  [[nodiscard]] int year() const { return mr::parse<int>(line_.substr(15, 4)); }
  /// In tenths of a degree Celsius.
  [[nodiscard]] int temperature() const { return mr::parse<int>(line_.substr(87, 5)); }
  [[nodiscard]] std::string_view quality() const { return line_.substr(92, 1); }

  [[nodiscard]] bool malformed() const { return line_[87] != '+' && line_[87] != '-'; }
  [[nodiscard]] bool missing() const { return line_.substr(87, 5) == "+9999"; }
  [[nodiscard]] bool trusted() const { return std::string_view("01459").find(line_[92]) != std::string_view::npos; }

  [[nodiscard]] bool valid() const { return !malformed() && !missing() && trusted(); }

 private:
  std::string_view line_;
};

/// For filter: the lines whose temperature can be used.
inline bool has_valid_temperature(std::string_view line) {
  return !WeatherRecord::is_blank(line) && WeatherRecord(line).valid();
}
