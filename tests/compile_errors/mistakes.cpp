#include <mr/mr.hpp>

struct Cents {
  std::int64_t count;
};

template <>
struct mr::Codec<Cents> {
  static std::int64_t encode(const Cents& cents) { return cents.count; }
  static Cents decode(std::int64_t count) { return {count}; }
};

void job_with_a_mistake(mr::Job& job) {
  const auto lines = job.read_lines("in");
  const auto pairs = lines.map([](std::string_view line) { return std::pair{line, 1}; });
#if defined(UNENCODABLE_KEY)  // specialize mr::Codec
  lines.key_by([](std::string_view line) { return line.data(); }).sort().write_text("out");
#elif defined(MAP_OF_ANOTHER_TYPE)            // takes a function of .row. that returns the new row
  lines.map([](int number) { return number; }).write_text("out");
#elif defined(EMIT_WITHOUT_A_TYPE)            // name the new row type
  lines.flat_map([](std::string_view line, auto& emit) { emit(line); }).write_text("out");
#elif defined(REDUCE_WITHOUT_A_KEY)           // call key_by
  lines.reduce_by_key(std::plus{}).write_text("out");
#elif defined(ACCUMULATOR_CHANGED_IN_A_COPY)  // Return the new accumulator
  pairs
      .aggregate(
          0, [](int sum, int value) { sum += value; }, std::plus{})
      .write_text("out");
#elif defined(CSV_FIELD_IS_A_VECTOR)          // Read anything else as a string
  job.read_csv<std::tuple<int, std::vector<int> > >("in").write_text("out");
#elif defined(COMPARATOR_RETURNS_AN_INT)      // A comparator returns bool
  lines.sort_with([](std::string_view a, std::string_view b) { return a.compare(b); }).write_text("out");
#elif defined(VIEW_OF_A_FOLDS_RESULT)         // Map the values to std::string first
  lines.key_by([](std::string_view line) { return line.size(); })
      .reduce_by_key([](std::string_view a, std::string_view b) { return std::string(a).append(b); })
      .write_text("out");
#elif defined(FOLD_AFTER_A_SECONDARY_SORT)    // After sort_values
  pairs.group_by_key().sort_values().sum().write_text("out");
#elif defined(CACHE_WITHOUT_A_KEY)            // call key_by
  static_cast<void>(lines.cache());
#elif defined(UNION_OF_TWO_TYPES)             // same row type
  lines.union_with(pairs).write_text("out");
#elif defined(CODEC_WITHOUT_PRINT_AS_TEXT)    // a static print
  job.from({Cents{1250}}).write_text("out");
#elif defined(CODEC_WITHOUT_PRINT_AS_CSV)     // a static print
  job.from({Cents{1250}}).write("out", mr::CsvFormat{});
#elif defined(CODEC_WITHOUT_PRINT_AS_JSON)    // a static print
  job.from({std::tuple{Cents{1250}}}).write("out", mr::JsonFormat{{"price"}});
#elif defined(CODEC_WITHOUT_PARSE)            // a static parse
  job.read_csv<std::tuple<Cents> >("in").write("out", mr::RecordFormat{});
#else
  job.from({Cents{1250}}).sort().write("out", mr::RecordFormat{});
  pairs.write_text("out");
#endif
}
