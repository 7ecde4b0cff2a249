// Sums `model,count,area` rows by model. `-D area=X` keeps one area.
#include <mr/mr.hpp>

struct Sale {
  std::string_view model;
  std::int64_t count;
  std::string_view area;
};

void sales_by_model(mr::Job& job) {
  job.read_csv<Sale>(job.inputs(), {.columns = {"model", "count", "area"}})
      .filter([area = job.config().find("area")](const Sale& sale) { return !area || sale.area == *area; })
      .map([](const Sale& sale) {
        return std::pair{sale.model, sale.count};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, sales_by_model); }
