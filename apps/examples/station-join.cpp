// Puts each NCDC record beside its station's id and name. Takes `-D strategy=auto|shuffle|broadcast`.
#include <mr/mr.hpp>

#include "ncdc.hpp"

void station_join(mr::Job& job) {
  job.read_lines(job.input(0))
      .filter(std::not_fn(WeatherRecord::is_blank))
      .key_by([](std::string_view line) { return WeatherRecord(line).station(); })
      .join(job.read_lines(job.input(1)).flat_map(parse_station),
            mr::join_strategy(job.config().get("strategy", "auto")))
      .map([](const StationId& id, std::string_view record, std::string_view name) {
        return std::tuple{id.text(), name, record};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, station_join); }
