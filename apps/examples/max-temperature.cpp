// The highest valid temperature of each year, from NCDC weather records.
#include <mr/mr.hpp>

#include "ncdc.hpp"

enum class Temperature { MISSING, MALFORMED };

void max_temperature(mr::Job& job) {
  job.read_lines(job.inputs())
      .flat_map<std::pair<int, int>>([](std::string_view line, auto& emit, mr::Context& context) {
        if (WeatherRecord::is_blank(line)) return;
        const WeatherRecord record(line);
        ++context.counter("TemperatureQuality", record.quality());
        if (record.malformed()) {
          ++context.counter(Temperature::MALFORMED);
        } else if (record.missing()) {
          ++context.counter(Temperature::MISSING);
        } else if (record.trusted()) {
          emit(record.year(), record.temperature());
        }
      })
      .group_by_key()
      .max()
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, max_temperature); }
