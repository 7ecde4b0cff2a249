#include "support/reading.hpp"

namespace mr::test {
namespace {

/// A line is parsed alone or with its neighbours, and has to give the same either way.
class Json : public JobTest {
 protected:
  void expect_row(const std::string& line, const JobFunction& job, const std::string& row) {
    EXPECT_THAT(run(line, job), ElementsAre(row)) << line.substr(0, 100);
    EXPECT_EQ(run(join_lines(Lines(3, line)), job), Lines(3, row)) << line.substr(0, 100);
  }
};

TEST_F(Json, TheLastOfARepeatedKeyCounts) {
  expect_row(R"({"n":1,"m":0,"n":3})", json_of<I, I>({"n", "m"}), "3|0");
  expect_row(R"({"a":{"n":1},"a":{"n":2,"n":[3,4]}})", json_of<I, MaybeI>({"/a/n/1", "/a/m"}), "4|<null>");
  expect_row(R"({"m":{"n":"one","n":3}})", json_of<std::map<std::string, I>>({"m"}), "n:3");
  expect_row(R"({"m":{"n":[1],"n":[3]}})", json_of<std::map<std::string, std::vector<I>>>({"m"}), "n:3");
}

TEST_F(Json, TheSummaryNamesAMemberThatNoLineHas) {
  options.split_size = 10;
  const std::string summary = summary_of("{\"a\":1}\n{\"user\":{\"id\":2}}\n{\"b\":null}\n",
                                         json_of<MaybeI, MaybeI, MaybeI, MaybeI>({"a", "typo", "user.id", "b"}));
  EXPECT_THAT(summary, AllOf(HasSubstr("member \"typo\""), HasSubstr("member \"user.id\""), HasSubstr("\"/user/id\"")));
  EXPECT_THAT(summary, AllOf(Not(HasSubstr("member \"a\"")), Not(HasSubstr("member \"b\""))));
}

TEST_F(Json, OnlyWhatIsReadCanMakeALineFail) {
  const auto ids = json_of<I>({"id"});
  for (const std::string& value : Lines{"25000000000000000000", "-1e999", "[NaN,-Infinity]", R"("\ud83d\"")",
                                        R"({"\udc00":1})", std::string(5000, '[') + "\"]\"" + std::string(5000, ']')}) {
    expect_row("{\"other\":" + value + ",\"id\":1}", ids, "1");
    EXPECT_THAT(failure_of("{\"id\":" + value + "}", ids), HasSubstr("in:1: the field \"id\" holds"));
  }
  EXPECT_THAT(failure_of(R"({"id":25000000000000000000})", ids), HasSubstr("holds \"25000000000000000000\","));
  EXPECT_THAT(failure_of(R"({"s":"\ud83d"})", json_of<S>({"s"})), HasSubstr("half of a surrogate pair"));
  expect_row(R"({"s":"\ud83d\ude00 NaN","x":NaN})", json_of<S>({"s"}), "😀 NaN");
  for (const std::string value : {"025000000000000000000", "NaNa", "{NaN:1}", "[1 NaN]", "1e999."})
    EXPECT_THAT(failure_of("{\"id\":1,\"other\":" + value + "}", ids), HasSubstr("not valid JSON")) << value;
}

TEST_F(Json, NumbersAsRealWritersEmitThem) {
  const auto whole = json_of<I>({"n"});
  for (const auto& [written, read] : std::map<std::string, std::string>{{"12.0", "12"},
                                                                        {"1e3", "1000"},
                                                                        {"\"9007199254740993\"", "9007199254740993"},
                                                                        {"9007199254740993.0", "9007199254740993"}})
    expect_row("{\"n\":" + written + "}", whole, read);
  for (const std::string written : {"12.5", "1e19", "\"\"", "NaN", "true"})
    EXPECT_THAT(failure_of("{\"n\":" + written + "}", whole), HasSubstr("not a whole number")) << written;
  for (const auto& [written, read] : std::map<std::string, std::string>{
           {"\"12.5\"", "12.5"}, {"NaN", "nan"}, {"-Infinity", "-inf"}, {"25000000000000000000", "2.5e+19"}})
    expect_row("{\"n\":" + written + "}", json_of<double>({"n"}), read);
}

TEST_F(Json, TimesAsNumbersNeedAFormat) {
  const auto times = json_of<Timestamp, Timestamp>({"a", "b"});
  const std::string line = R"({"a":1773496536,"b":1773496536.000001})";
  EXPECT_THAT(failure_of(line, times), HasSubstr("-D json.time_format="));
  options.settings = {{"json.time_format", "epoch"}};
  expect_row(line, times, "2026-03-14T13:55:36Z|2026-03-14T13:55:36.000001Z");
}

}  // namespace
}  // namespace mr::test
