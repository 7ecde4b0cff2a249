// For tests/bench/memory.
#include <numeric>

#include "jobs.hpp"

namespace {

void task_for_each_line(mr::Job& job) {
  const auto lines = job.read_lines(mr::Input(job.input(0)).lines_per_task(1));
  if (job.config().get("sort", false)) return lines.sort().write_text(job.output());
  lines.map([](std::string_view line) { return Count{line, 1}; }).reduce_by_key(std::plus{}).write_text(job.output());
}

void counter_for_each_line(mr::Job& job) {
  job.read_lines(job.inputs())
      .filter([](std::string_view /*line*/, mr::Context& context) {
        return ++context.counter("offsets", std::to_string(context.offset())), false;
      })
      .write_text(job.output());
}

void sum_json_arrays(mr::Job& job) {
  job.read_json<std::pair<std::string_view, std::vector<std::int32_t>>>(job.inputs(), {"model", "values"})
      .map_values([](const std::vector<std::int32_t>& values) {
        return std::accumulate(values.begin(), values.end(), std::int64_t{0});
      })
      .write_text(job.output());
}

}  // namespace

Jobs extreme_jobs() {
  return {{"task-for-each-line", task_for_each_line},
          {"counter-for-each-line", counter_for_each_line},
          {"sum-json-arrays", sum_json_arrays}};
}
