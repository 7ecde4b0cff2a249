// Random rows come back from each format as they were, or are refused when they are written.
#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>

#include "support/reading.hpp"

namespace mr::test {
namespace {

class Price {
 public:
  Price() = default;
  explicit Price(std::int64_t cents) : cents_(cents) {}
  [[nodiscard]] std::int64_t cents() const { return cents_; }

 private:
  std::int64_t cents_ = 0;
};

}  // namespace
}  // namespace mr::test

template <>
struct mr::Codec<mr::test::Price> {
  static std::int64_t encode(const test::Price& price) { return price.cents(); }
  static test::Price decode(std::int64_t cents) { return test::Price(cents); }
  static std::string print(const test::Price& price) {
    return fmt::format("{}.{:02}", price.cents() / 100, price.cents() % 100);
  }
  static std::optional<test::Price> parse(std::string_view text) {
    if (text.size() < 4 || text[text.size() - 3] != '.') return std::nullopt;
    return test::Price(100 * mr::parse<int>(text.substr(0, text.size() - 3)) +
                       mr::parse<int>(text.substr(text.size() - 2)));
  }
};

namespace mr::test {
namespace {

class RoundTrip : public JobTest {
 protected:
  using Text = std::optional<std::string>;

  static std::string text_of(Random& random) {
    std::string text = random.pick({"", "", "", "=", "'", "'=", "@a(", "\\N", "NA", "sep=", "\uFEFF"});
    return text + random.text(random.below(3) * random.below(4), "ab1 \"\"'\t\n\r,;|=\\");
  }
  static Text maybe_text(Random& random) { return random.below(3) == 0 ? Text() : text_of(random); }

  /// False if the write was refused.
  template <class T, class Format, class Read>
  bool expect_back(const std::vector<T>& rows, Format format, Read read) {
    boost::filesystem::remove_all(out);
    try {
      Session(options).run([&](Job& job) { job.from(rows).write(out, format); });
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("would read back as other"));
      return false;
    }
    // As bytes, so that NaN is equal to itself.
    const std::vector<T> back = Session(options).run([&](Job& job) { return read(job).collect(); }).value.rows();
    EXPECT_EQ(detail::encode_to_string<detail::Role::key>(back), detail::encode_to_string<detail::Role::key>(rows));
    return true;
  }

  template <class T>
  void expect_back_from_csv(const std::vector<T>& rows, Random& random) {
    Lines names{"a", "b", "c", "d", "e"};
    names.resize(random.below(2) * detail::kFieldCount<T>);
    const char delimiter = random.pick({',', ';', '\t', '|'});
    EXPECT_TRUE(expect_back(rows, CsvFormat{names, delimiter}, [&](Job& job) {
      return job.read_csv<T>(out, {.columns = names, .delimiter = delimiter, .header = !names.empty(), .quotes = true});
    }));
  }
};

TEST_F(RoundTrip, RandomRowsInEachFormat) {
  using Cells = std::tuple<Text, std::string, std::optional<double>, std::optional<Price>, Text>;
  using Pair = std::pair<std::string, std::string>;
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 80 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    options.split_size = 20 + random.below(300);
    std::vector<Cells> rows;
    std::vector<std::pair<Text, Text>> nullable;
    std::vector<std::tuple<Text>> alone;
    for (std::size_t count = 1 + random.below(20); count != 0; --count) {
      rows.emplace_back(maybe_text(random), text_of(random),
                        random.pick<std::optional<double>>({{}, 0.1, -1e300, std::nan(""), -HUGE_VAL}),
                        random.pick<std::optional<Price>>({{}, Price(1250), Price(7)}), maybe_text(random));
      nullable.emplace_back(maybe_text(random), maybe_text(random));
      alone.emplace_back(maybe_text(random));
    }
    expect_back_from_csv(rows, random);
    expect_back_from_csv(nullable, random);
    expect_back_from_csv(alone, random);
    const Lines names{"a", "b", "c", "d", "e"};
    EXPECT_TRUE(expect_back(rows, JsonFormat{names}, [&](Job& job) { return job.read_json<Cells>(out, names); }));
    EXPECT_TRUE(expect_back(rows, RecordFormat{}, [&](Job& job) { return job.read_records<Cells>(out); }));

    const std::vector<Pair> pairs{{"k" + text_of(random), text_of(random)}};
    EXPECT_TRUE(expect_back(pairs, SequenceFormat{},
                            [&](Job& job) { return job.read_sequence<std::string, std::string>(out); }));
    refused +=
        expect_back(pairs, TextFormat{}, [&](Job& job) { return job.read_key_values<std::string, std::string>(out); })
            ? 0
            : 1;
  }
  EXPECT_THAT(refused, AllOf(::testing::Gt(5), ::testing::Lt(60)));
}

TEST_F(RoundTrip, ATypeWithACodecIsPrintedAndParsedAsItSays) {
  options.threads = 1;
  const std::vector<std::pair<int, Price>> rows{{1, Price(1250)}};
  EXPECT_THAT(run([&](Job& job) { job.from(rows).write(out, CsvFormat{}); }), ElementsAre("1,12.50"));
  EXPECT_THAT(run(R"({"p":12.50})", json_of<Price>({"p"})), ElementsAre("12.50"));
  EXPECT_THAT(failure_of("1,12.50\n2,ab.cd\n", csv_of<I, Price>()), HasSubstr("in:2: column 2"));
  EXPECT_THAT(run("1\t12.50\n", [&](Job& job) { job.merge(sorted_parts<int, Price>(in)).write_text(out); }),
              ElementsAre("1\t12.50"));
}

}  // namespace
}  // namespace mr::test
