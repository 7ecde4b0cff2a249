// The highest valid temperature at each station, with its name from the station list in `--files`.
#include <mr/mr.hpp>

#include <fstream>

#include "ncdc.hpp"

std::map<std::string, std::string> read_names(const std::string& path) {
  std::map<std::string, std::string> names;
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    if (const auto station = parse_station(line)) names[station->first.text()] = station->second;
  }
  return names;
}

void max_temperature_by_station(mr::Job& job) {
  const auto stations = job.side_data(read_names);
  job.read_lines(job.inputs())
      .filter(has_valid_temperature)
      .map([](std::string_view line) {
        return std::pair{WeatherRecord(line).station(), WeatherRecord(line).temperature()};
      })
      .group_by_key()
      .max()
      .map([stations](const StationId& id, int maximum, mr::Context& context) {
        const auto& names = stations.get(context);
        const auto name = names.find(id.text());
        // A station that the list lacks keeps its row, under a blank name.
        return std::tuple{name == names.end() ? std::string(29, ' ') : name->second, id.text(), maximum};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, max_temperature_by_station); }
