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
  const bool all = job.config().get("all", false);
  const auto events =
      job.read_csv<Event>(job.inputs()).filter([all](const Event& event) { return all || event.day != 3; });
  if (to == "text") events.write_text(job.output());
  if (to == "csv") events.write(job.output(), mr::CsvFormat{});
  if (to == "json") events.write(job.output(), mr::JsonFormat{{"shop", "product", "day", "cents"}});
  if (to == "days")
    events.write(job.output(), mr::TextFormat{}, [](const Event& event) { return mr::Folder("day", event.day); });
  if (to == "shops")
    events.write(job.output(), mr::TextFormat{}, [](const Event& event) { return mr::Folder("shop", event.shop); });
}

/// Converts CSV to a binary format, or sums one.
void binary_pairs(mr::Job& job) {
  const std::string from = job.config().get("from", "csv");
  const std::string to = job.config().get("to", "");
  const mr::Dataset<Count> pairs = from == "sequence"  ? job.read_sequence<std::string_view, std::int64_t>(job.inputs())
                                   : from == "records" ? job.read_records<Count>(job.inputs())
                                                       : job.read_csv<Count>(job.inputs());
  if (to == "sequence") pairs.write(job.output(), mr::SequenceFormat{});
  if (to == "records") pairs.write(job.output(), mr::RecordFormat{});
  if (to.empty()) pairs.reduce_by_key(std::plus{}).write_text(job.output());
}

}  // namespace

Jobs format_jobs() {
  return {{"count", count_lines},
          {"regex", find_matches},
          {"by-product", sum_by_product},
          {"convert", convert},
          {"pairs", binary_pairs}};
}
