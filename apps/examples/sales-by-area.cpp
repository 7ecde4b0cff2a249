// Seven ways to steer a shuffle of `model,count,area` rows. Choose one with `-D variant=NAME`.
#include <mr/mr.hpp>

#include <algorithm>

struct Sale {
  std::string_view model;
  std::int64_t count;
  std::string_view area;
};
using Sales = mr::Dataset<Sale>;

// model, total: in one part for each of four areas, which the partitioner reads from the value.
void partitioner(const Sales& sales, const std::string& output) {
  sales.key_by(&Sale::model)
      .group_by_key()
      .partitions(4)
      .partition_by([](std::string_view /*model*/, const Sale& sale, std::uint32_t /*partitions*/) {
        static constexpr std::array<std::string_view, 4> kAreas{"north", "east", "south", "west"};
        const auto* area = std::find(kAreas.begin(), kAreas.end(), sale.area);
        if (area == kAreas.end()) throw mr::Error("the area is not north, east, south or west.");
        return area - kAreas.begin();
      })
      .aggregate(
          std::int64_t{0}, [](std::int64_t total, const Sale& sale) { return total + sale.count; }, std::plus{})
      .write_text(output);
}

// model, area:total,...: values that are maps, merged by one function as combiner and as reducer.
void combiner(const Sales& sales, const std::string& output) {
  using ByArea = std::map<std::string, std::int64_t>;
  const auto merge = [](std::string_view /*model*/, auto& maps) {
    ByArea totals;
    for (const ByArea& map : maps) {
      for (const auto& [area, count] : map) totals[area] += count;
    }
    return totals;
  };
  sales.map([](const Sale& sale) {
         return std::pair{sale.model, ByArea{{std::string(sale.area), sale.count}}};
       })
      .group_by_key()
      .combine(merge)
      .reduce(merge)
      .write_text(output);
}

// area, sales, total
void struct_value(const Sales& sales, const std::string& output) {
  struct Summary {
    std::int64_t sales;
    std::int64_t total;
  };
  sales.map([](const Sale& sale) {
         return std::pair{sale.area, Summary{1, sale.count}};
       })
      .reduce_by_key([](Summary a, Summary b) {
        return Summary{a.sales + b.sales, a.total + b.total};
      })
      .write_text(output);
}

struct Offer {
  std::string_view model;
  std::string_view area;
};

auto counts_by_offer(const Sales& sales) {
  return sales.map([](const Sale& sale) { return std::pair{Offer{sale.model, sale.area}, sale.count}; }).group_by_key();
}

bool by_area_then_model(const Offer& a, const Offer& b) {
  return std::tie(a.area, a.model) < std::tie(b.area, b.model);
}

// model, area, total
void struct_key(const Sales& sales, const std::string& output) { counts_by_offer(sales).sum().write_text(output); }

// model, area, total: by area, then model.
void sort_comparator(const Sales& sales, const std::string& output) {
  counts_by_offer(sales).order_by(by_area_then_model).sum().write_text(output);
}

// area, total: the keys of one area are one group.
void grouping_comparator(const Sales& sales, const std::string& output) {
  counts_by_offer(sales)
      .order_by(by_area_then_model)
      .group_by([](const Offer& a, const Offer& b) { return a.area == b.area; })
      .sum()
      .map([](const Offer& first, std::int64_t total) {
        return std::pair{first.area, total};
      })
      .write_text(output);
}

// Stands for a class from another library, which is no plain struct.
class Label {
 public:
  explicit Label(std::string_view text) : text_(text) {}
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

template <>
struct mr::Codec<Label> {
  static std::string_view encode(const Label& label) { return label.text(); }
  static Label decode(std::string_view text) { return Label(text); }
  static std::string_view print(const Label& label) { return label.text(); }
};

// area/model, total: shorter labels first, compared without making a Label.
void raw_comparator(const Sales& sales, const std::string& output) {
  sales
      .map([](const Sale& sale) {
        return std::pair{Label(std::string(sale.area).append("/").append(sale.model)), sale.count};
      })
      .group_by_key()
      .order_by_bytes([](std::string_view a, std::string_view b) {
        return std::pair{a.size(), a} < std::pair{b.size(), b};
      })
      .sum()
      .write_text(output);
}

void sales_by_area(mr::Job& job) {
  const std::map<std::string, void (*)(const Sales&, const std::string&)> variants{
      {"partitioner", partitioner},
      {"combiner", combiner},
      {"struct-value", struct_value},
      {"struct-key", struct_key},
      {"raw-comparator", raw_comparator},
      {"sort-comparator", sort_comparator},
      {"grouping-comparator", grouping_comparator}};
  const auto variant = variants.find(job.config().get("variant", "struct-value"));
  if (variant == variants.end()) {
    std::string names;
    for (const auto& [name, function] : variants) names += " " + name;
    throw mr::UsageError("-D variant is one of:" + names);
  }
  variant->second(job.read_csv<Sale>(job.inputs(), {.columns = {"model", "count", "area"}}), job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, sales_by_area); }
