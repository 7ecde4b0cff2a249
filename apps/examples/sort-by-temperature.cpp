// Sorts the valid NCDC records by temperature: across all parts, or with `-D order=partial` within each.
#include <mr/mr.hpp>

#include "ncdc.hpp"

void sort_by_temperature(mr::Job& job) {
  const std::string order = job.config().get("order", "total");
  if (order != "total" && order != "partial") throw mr::UsageError("-D order is total or partial.");

  const auto temperature = [](std::string_view line) { return WeatherRecord(line).temperature(); };
  const auto records = job.read_lines(job.inputs()).filter(has_valid_temperature);
  const auto sorted = order == "total" ? records.sort_by(temperature) : records.partial_sort_by(temperature);
  sorted.key_by(temperature).write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, sort_by_temperature); }
