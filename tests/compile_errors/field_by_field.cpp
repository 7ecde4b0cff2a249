// Every call that takes a function of a pair or a tuple takes it field by field. This only has to compile.
#include <mr/mr.hpp>

namespace {

using Two = std::pair<int, double>;

constexpr auto kOfFields = [](int a, double b) { return a + b; };
constexpr auto kWithContext = [](int a, double /*b*/, mr::Context& context) { return a + context.offset(); };
constexpr auto kOfAnyFields = [](const auto& a, const auto& /*b*/) { return a; };
constexpr auto kEmitting = [](int a, double /*b*/, auto& emit) { emit(a); };
constexpr auto kAdding = [](Two& sum, int a, double b) { sum = {sum.first + a, sum.second + b}; };
constexpr auto kMerging = [](Two& sum, const Two& later) { kAdding(sum, later.first, later.second); };

template <class Row, class F>
auto with_or_without_context(const mr::Dataset<Row>& rows, const mr::Dataset<std::pair<int, Row>>& keyed, F f) {
  rows.write("out", mr::TextFormat{}, f);
  return std::tuple{rows.map(f),
                    rows.filter(f),
                    rows.key_by(f),
                    rows.map_concurrently(f),
                    rows.sort_by(f),
                    rows.first_by(3, f),
                    rows.partial_sort_by(f),
                    keyed.map_values(f),
                    rows.secondary_sort(f, kOfFields).values()};
}

template <class Row, class F>
auto without_context(const mr::Dataset<Row>& rows, const mr::Dataset<std::pair<int, Row>>& keyed, F f) {
  return std::tuple{rows.sort_by(mr::fields(f, mr::descending(f))),
                    rows.first_by(3, mr::descending(f)),
                    rows.flat_map([](int a, double /*b*/) { return std::vector{a}; }),
                    rows.template flat_map<int>(kEmitting),
                    rows.flat_map(mr::Pipe(
                        "cat", [](int a, double /*b*/, mr::PipeInput& input) { input.append(std::to_string(a)); })),
                    rows.aggregate_all(Two{}, kAdding, kMerging, f),
                    keyed.aggregate(Two{}, kAdding, kMerging, f),
                    keyed.aggregate(
                        0.0, [](double sum, int a, double b) { return sum + a * b; }, std::plus{}),
                    keyed.group_by_key().top(3, f),
                    keyed.group_by_key().sort_values_by(f).values()};
}

template <class Row>
void every_call(mr::Job& job) {
  const mr::Dataset<Row> rows = job.from({Row{}});
  const mr::Dataset<std::pair<int, Row>> keyed = rows.key_by(kOfAnyFields);
  with_or_without_context(rows, keyed, kOfFields);
  with_or_without_context(rows, keyed, kWithContext);
  with_or_without_context(rows, keyed, kOfAnyFields);
  without_context(rows, keyed, kOfFields);
  without_context(rows, keyed, kOfAnyFields);
}

}  // namespace

void job_that_takes_fields(mr::Job& job) {
  every_call<Two>(job);
  every_call<std::tuple<int, double>>(job);
}
