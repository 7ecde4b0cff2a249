// Sums counts by model, as sales-by-model does, from `-D from=csv|json|seq|records`. With `-D to=` it converts in place
// of that.
#include <mr/mr.hpp>

struct Sale {
  std::string_view model;
  std::int64_t count;
  std::string_view area;
};
using Count = std::pair<std::string_view, std::int64_t>;

void sum(auto counts, mr::Job& job) { std::move(counts).reduce_by_key(std::plus{}).write_text(job.output()); }

void sum_by_key(mr::Job& job) {
  const auto count_of = [](const Sale& sale) { return Count{sale.model, sale.count}; };
  const std::string from = job.config().get("from", "csv");
  const std::string to = job.config().get("to", "");
  if (from == "json") return sum(job.read_json<Count>(job.inputs(), {"model", "count"}), job);
  if (from == "seq") return sum(job.read_sequence<std::string_view, std::int64_t>(job.inputs()), job);
  if (from == "records") return sum(job.read_records<Count>(job.inputs()), job);
  const auto sales = job.read_csv<Sale>(job.inputs());
  if (to == "json") return sales.write(job.output(), mr::JsonFormat{{"model", "count", "area"}});
  if (to == "seq") return sales.map(count_of).write(job.output(), mr::SequenceFormat{});
  if (to == "records") return sales.map(count_of).write(job.output(), mr::RecordFormat{});
  sum(sales.map(count_of), job);
}

int main(int argc, char** argv) { return mr::main(argc, argv, sum_by_key); }
