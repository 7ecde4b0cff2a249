#include <numeric>

#include "jobs.hpp"

namespace {

struct Wide {
  std::int64_t id, group, a, b, c, d, e, f, g, h;
  std::string_view p, q, r, s, t, u;
};

template <class Key>
void sum(mr::Job& job) {
  job.read_csv<std::pair<Key, std::int64_t>>(job.inputs()).reduce_by_key(std::plus{}).write_text(job.output());
}

void sum_composite(mr::Job& job) {
  job.read_csv<Event>(job.inputs())
      .map([](const Event& event) {
        return std::pair{std::tuple{event.shop, event.product, event.day}, event.cents};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void sum_wide(mr::Job& job) {
  using Sums = std::array<std::int64_t, 4>;
  job.read_csv<Wide>(job.inputs())
      .map([](const Wide& row) {
        return std::pair{row.group, std::tuple{row.a, row.b, row.c, row.d}};
      })
      .reduce_by_key([](const auto& x, const auto& y) {
        const Sums sums{get<0>(x) + get<0>(y), get<1>(x) + get<1>(y), get<2>(x) + get<2>(y), get<3>(x) + get<3>(y)};
        return std::tuple_cat(sums);
      })
      .write_text(job.output());
}

void sum_as_hadoop_does(mr::Job& job) {
  const auto add_up = [](std::string_view /*key*/, auto& values) {
    return std::accumulate(values.begin(), values.end(), std::int64_t{0});
  };
  job.read_csv<Count>(job.inputs()).group_by_key().combine(add_up).reduce(add_up).write_text(job.output());
}

void sum_through_pipe(mr::Job& job) {
  job.read_lines(job.inputs())
      .pipe("cut -d, -f2,4")
      .map([](std::string_view line) {
        const std::size_t comma = line.find(',');
        return Count{line.substr(0, comma), mr::parse<std::int64_t>(line.substr(comma + 1))};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void max_of_reals(mr::Job& job) {
  job.read_csv<std::tuple<std::int64_t, double, double>>(job.inputs())
      .map([](std::int64_t sensor, double value, double load) {
        return std::pair{sensor, value + load};
      })
      .group_by_key()
      .max()
      .map_values([](double most) { return static_cast<std::int64_t>(most * 16); })
      .write_text(job.output());
}

void pick_columns(mr::Job& job) {
  job.read_csv<std::pair<std::int64_t, std::int64_t>>(job.inputs(), {.positions = {2, 9}})
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void first_rows(mr::Job& job) {
  const auto count = job.config().get<std::size_t>("count", 100);
  job.read_csv<Count>(job.inputs()).first_by(count, std::identity{}).write_text(job.output());
}

void sort_wide(mr::Job& job) { job.read_csv<Wide>(job.inputs()).sort_by(&Wide::a).write_text(job.output()); }

void distinct(mr::Job& job) {
  job.read_csv<Event>(job.inputs())
      .map([](const Event& event) {
        return std::pair{event.product, event.cents};
      })
      .distinct()
      .write_text(job.output());
}

/// The upper median, which needs all of a key's values.
void median(mr::Job& job) {
  job.read_csv<Count>(job.inputs())
      .group_by_key()
      .reduce([](std::string_view /*key*/, auto& values) {
        std::vector<std::int64_t> all;
        for (const std::int64_t value : values) all.push_back(value);
        const auto middle = all.begin() + std::ssize(all) / 2;
        std::nth_element(all.begin(), middle, all.end());
        return *middle;
      })
      .write_text(job.output());
}

void top_of_each(mr::Job& job) { job.read_csv<Count>(job.inputs()).group_by_key().top(3).write_text(job.output()); }

void sum_of_union(mr::Job& job) {
  job.read_csv<Count>(job.input(0))
      .union_with(job.read_csv<Count>(job.input(1)))
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

}  // namespace

Jobs aggregation_jobs() {
  return {{"sum", sum<std::string_view>},
          {"sum-strings", sum<std::string>},
          {"sum-composite", sum_composite},
          {"sum-wide", sum_wide},
          {"sum-classic", sum_as_hadoop_does},
          {"sum-pipe", sum_through_pipe},
          {"max-reals", max_of_reals},
          {"sort-wide", sort_wide},
          {"pick", pick_columns},
          {"first", first_rows},
          {"distinct", distinct},
          {"median", median},
          {"top", top_of_each},
          {"union", sum_of_union}};
}
