// Sorts the valid NCDC records by temperature: across all parts, or with `-D order=partial` within each, partitioned as
// Hadoop would. `-D format=text|seq|map` chooses the output's format, and `-D input=seq` reads either of the last two.
#include <mr/mr.hpp>

#include <algorithm>

#include "ncdc.hpp"

using Reading = std::pair<int, std::string_view>;

std::string choice(const mr::Job& job, const std::string& name, std::initializer_list<std::string> allowed) {
  std::string value = job.config().get(name, *allowed.begin());
  if (std::ranges::count(allowed, value) != 0) return value;
  std::string words;
  for (const std::string& word : allowed) words += " " + word;
  throw mr::UsageError("-D " + name + " is one of:" + words);
}

mr::Dataset<Reading> readings(mr::Job& job) {
  if (choice(job, "input", {"text", "seq"}) == "seq") return job.read_sequence<int, std::string_view>(job.inputs());
  return job.read_lines(job.inputs()).filter(has_valid_temperature).map([](std::string_view line) {
    return Reading{WeatherRecord(line).temperature(), line};
  });
}

void sort_by_temperature(mr::Job& job) {
  const mr::Dataset<Reading> sorted = choice(job, "order", {"total", "partial"}) == "total"
                                          ? readings(job).sort_by(&Reading::first)
                                          : readings(job).group_by_key().partition_by(mr::hadoop_hash).pairs();
  const std::string format = choice(job, "format", {"text", "seq", "map"});
  if (format == "text") sorted.write_text(job.output());
  if (format == "seq") sorted.write(job.output(), mr::SequenceFormat{});
  if (format == "map") sorted.write(job.output(), mr::MapFileFormat{});
}

int main(int argc, char** argv) { return mr::main(argc, argv, sort_by_temperature); }
