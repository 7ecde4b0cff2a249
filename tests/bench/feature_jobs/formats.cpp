#include "jobs.hpp"

namespace {

void count_lines(mr::Job& job) {
  job.read_lines(job.inputs())
      .filter([](std::string_view line) { return line.starts_with("77,"); })
      .map([](std::string_view /*line*/) {
        return std::pair{0, 1};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void find_matches(mr::Job& job) {
  job.read_lines(job.inputs())
      .flat_map(mr::RegexMatches("-7[0-9A-F]*B,"))
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void sum_by_product(mr::Job& job) {
  const auto sum = [&job](auto events) {
    std::move(events)
        .map([](const Event& event) {
          return Count{event.product, event.cents};
        })
        .reduce_by_key(std::plus{})
        .write_text(job.output());
  };
  job.config().get("json", false) ? sum(job.read_json<Event>(job.inputs(), {"shop", "product", "day", "cents"}))
                                  : sum(job.read_csv<Event>(job.inputs()));
}

void convert(mr::Job& job) {
  const std::string to = job.config().get("to", "text");
  const auto events = job.read_csv<Event>(job.inputs()).filter([](const Event& event) { return event.day != 3; });
  if (to == "text") events.write_text(job.output());
  if (to == "csv") events.write(job.output(), mr::CsvFormat{});
  if (to == "json") events.write(job.output(), mr::JsonFormat{{"shop", "product", "day", "cents"}});
  if (to == "folders")
    events.write(job.output(), mr::TextFormat{}, [](const Event& event) { return mr::Folder("day", event.day); });
}

}  // namespace

Jobs format_jobs() {
  return {{"count", count_lines}, {"regex", find_matches}, {"by-product", sum_by_product}, {"convert", convert}};
}
