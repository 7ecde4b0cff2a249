// The highest valid temperature of each year, found by a secondary sort: it is the first of its group.
#include <mr/mr.hpp>

#include "ncdc.hpp"

struct Reading {
  int year;
  int temperature;
};

void hottest_by_year(mr::Job& job) {
  job.read_lines(job.inputs())
      .filter(has_valid_temperature)
      .map([](std::string_view line) {
        return Reading{WeatherRecord(line).year(), WeatherRecord(line).temperature()};
      })
      .secondary_sort(&Reading::year, mr::descending(&Reading::temperature))
      .reduce([](int /*year*/, auto& readings) { return readings.begin()->temperature; })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, hottest_by_year); }
