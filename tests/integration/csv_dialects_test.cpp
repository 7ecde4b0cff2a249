#include <boost/algorithm/string/replace.hpp>

#include "support/reading.hpp"

namespace mr::test {
namespace {

using CsvDialects = JobTest;

TEST_F(CsvDialects, AStrayQuoteNeverSwallowsRows) {
  const auto rows = csv_of<I, S, I>();
  for (const char* delimiter : {"\t", "|"}) {
    const auto file = [&](const std::string& text) { return boost::replace_all_copy(text, "\t", delimiter); };
    for (const char* text : {"1\t\"Hello\t5\n2\tplain\t6\n3\tvinyl 12\"\t7\n4\tend\t8\n",
                             "1\t\"Hello\t5\n2\tplain\t6\n3\t12\" vinyl\t7\n4\tend\t8\n",
                             "1\t\"Hello\t5\n2\tplain\t6\n3\tvinyl\t7\n4\tend\t8\n"}) {
      options.max_bad_records = 9;
      options.settings = {};
      EXPECT_THAT(failure_of(file(text), rows), AllOf(HasSubstr("in:1: "), HasSubstr("-D csv.quotes=false"))) << text;
      options.settings = {{"csv.quotes", "false"}};
      EXPECT_THAT(run(rows), ElementsAre("1|\"Hello|5", "2|plain|6", HasSubstr("vinyl"), "4|end|8"));
    }
    options.settings = {};
    EXPECT_THAT(run(file("1\t\"Blue\" river\t5\n2\t\"two\nlines\"\t6\n"), rows),
                ElementsAre("1|\"Blue\" river|5", "2|two", "lines|6"));
  }
}

TEST_F(CsvDialects, WordCountsWithQuotesAreAmbiguous) {
  const std::string counts = join_lines(run("he said \" go home\" now\n", count_words));
  EXPECT_THAT(failure_of(counts, csv_of<S, I>()), HasSubstr("-D csv.quotes=false"));
  options.settings = {{"csv.quotes", "false"}};
  EXPECT_EQ(run(csv_of<S, I>()).size(), 6);
  options.settings = {{"csv.quotes", "true"}};
  run(csv_of<S, I>());
  EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 3);
}

TEST_F(CsvDialects, AnEmptyTextIsNoNull) {
  const std::string file = "1,\"\"\n2,\n";
  EXPECT_THAT(run(file, csv_of<I, MaybeS>()), ElementsAre("1|", "2|<null>"));
  options.threads = 1;
  EXPECT_EQ(run([&](Job& job) { job.read_csv<std::pair<I, MaybeS>>(in).write(out, CsvFormat{}); }), lines_of(file));
}

TEST_F(CsvDialects, NullWordsOfRMySqlAndHive) {
  const auto rows = csv_of<MaybeS, MaybeI, std::optional<Date>>();
  EXPECT_THAT(run("\"b\",NA,NA\nNA,NULL,null\n\\N,\\N,\\N\n\"\\N\",N/A,None\n", rows),
              ElementsAre("b|<null>|<null>", "NA|<null>|<null>", "<null>|<null>|<null>", "\\N|<null>|<null>"));
  EXPECT_THAT(run("a\1\\N\0012026-03-14\n", rows), ElementsAre("a|<null>|2026-03-14"));
  EXPECT_THAT(failure_of("a,1,\nb,TBD,\n", rows), HasSubstr("-D csv.nulls="));
  options.settings = {{"csv.nulls", "NA,-999"}};
  EXPECT_THAT(run("NA,-999,NA\n\"NA\",1,\n", rows), ElementsAre("<null>|<null>|<null>", "NA|1|<null>"));
  EXPECT_THAT(failure_of("a,NULL,\n", rows), HasSubstr("in:1: column 2"));
}

TEST_F(CsvDialects, BackslashesEscapeByASettingThatTheErrorNames) {
  const auto rows = csv_of<I, MaybeS, I>();
  for (const char* file : {"1,\"say \\\"hi\\\" now\",5\n", "1\t\"say \\\"hi\\\" now\"\t5\n"}) {
    options.settings = {};
    EXPECT_THAT(failure_of(file, rows), HasSubstr("-D csv.escapes=quoted"));
    options.settings = {{"csv.escapes", "quoted"}};
    EXPECT_THAT(run(rows), ElementsAre("1|say \"hi\" now|5"));
  }
  EXPECT_THAT(run("1,C:\\new\\,5\n2,\"a\\\\\",6\n", rows), ElementsAre("1|C:\\new\\|5", "2|a\\|6"));
  options.settings = {};
  EXPECT_THAT(failure_of("1\ta\t5\n2\ta\\\tb\t6\n", rows), HasSubstr("-D csv.escapes=all"));
  options.settings = {{"csv.escapes", "all"}};
  EXPECT_THAT(run("1\t\"a\\\tb\\tc\t5\n2\t\\N\t6\n3\t\\\\N\t7\n", rows),
              ElementsAre("1|\"a\tb\tc|5", "2|<null>|6", "3|\\N|7"));
  EXPECT_THAT(failure_of("1\ta\\\nb\t5\n2\tc\tx\n", rows), HasSubstr("in:3: column 3"));
}

TEST_F(CsvDialects, EscapedRowsAreFoundWhereverTheFileIsCut) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const bool is_quoted = seed % 2 == 0;
    std::string file;
    std::string expected;
    for (int row = 0; row < (seed % 10 < 2 ? 20'000 : 30); ++row) {
      const std::string text = "<" + random.text(random.below(8), "\\\\\"\n,a") + random.pick({"\\", "\"", "a"});
      file += std::to_string(row) + (is_quoted ? ",\"" : ",");
      for (const char c : text)
        file += c == '\\' || (is_quoted ? c == '"' : c == ',' || c == '\n') ? std::string{'\\', c} : std::string{c};
      file += is_quoted ? "\"\n" : "\n";
      expected += std::to_string(row) + "|" + text + "\n";
    }
    options.settings = {{"csv.escapes", is_quoted ? "quoted" : "all"}};
    options.split_size = 1 + file.size() / (1 + random.below(40));
    ASSERT_TRUE(join_lines(run(file, csv_of<I, S>())) == expected) << "seed " << seed;
  }
}

TEST_F(CsvDialects, ShortRows) {
  const std::string file = "id,n,approve,reject\na,1\nb,2,x\n";
  EXPECT_THAT(run(file, csv_of<S, I>({"id", "n"})), ElementsAre("a|1", "b|2"));
  const auto approvals = csv_of<S, MaybeS>({"id", "approve"});
  EXPECT_THAT(failure_of(file, approvals), AllOf(HasSubstr("in:2: "), HasSubstr("-D csv.short_rows=true")));
  options.settings = {{"csv.short_rows", "true"}};
  EXPECT_THAT(run(approvals), ElementsAre("a|<null>", "b|x"));
}

TEST_F(CsvDialects, WholeNumbersAsFloatsUnlessDigitsMayBeLost) {
  EXPECT_THAT(run("a,1e+05\nb,1.5E3\nc,-0.0\n", csv_of<S, I>()), ElementsAre("a|100000", "b|1500", "c|0"));
  for (const std::string number : {"1.000", "1.23457E+11", "1.5", "1e-1", "1e19"})
    EXPECT_THAT(failure_of("a," + number + "\n", csv_of<S, I>()), HasSubstr("not a whole number"));
}

TEST_F(CsvDialects, EveryFormOfIso8601NeedsNoSetting) {
  const auto times = csv_of<I, Timestamp>();
  for (const std::string time :
       {"2026-03-14T13:30:00Z", "20260314T133000Z", "20260314T1330", "2026-073T13:30", "2026073T1330",
        "2026-W11-6T13:30", "2026W116T13.5", "2026-03-14T14:30+01", "20260314T083000-0500", "2026-03-14T12:30−01:00",
        "2026-03-14 13:30 UTC", "+002026-03-14T13:30", "2026-03-13T24:00-13:30", "\"2026-03-14T13:29,5-00\""}) {
    const bool has_half_minute = time.starts_with('"');
    EXPECT_THAT(run("1," + time + "\n", times),
                ElementsAre(has_half_minute ? "1|2026-03-14T13:29:30Z" : "1|2026-03-14T13:30:00Z"))
        << time;
  }
  EXPECT_THAT(run("1,2026-03\n2,2026-W01\n3,2020-W53-7\n4,2024-366\n", csv_of<I, Date>()),
              ElementsAre("1|2026-03-01", "2|2025-12-29", "3|2021-01-03", "4|2024-12-31"));
  for (const std::string time :
       {"2025-W53-1", "2026-366", "2026-000", "202603", "2026.03", "2026-03-14T24:01", "45000"})
    EXPECT_THAT(failure_of("1," + time + "\n", times), HasSubstr("not a time")) << time;
}

TEST_F(CsvDialects, OtherTimesHaveAFormat) {
  const auto times = csv_of<I, Timestamp>();
  for (const auto& [format, time, expected] : std::vector<std::array<std::string, 3>>{
           {"%d %b %Y", "14 Mar 2026", "2026-03-14T00:00:00Z"},
           {"%d/%b/%Y:%H:%M:%S %z", "10/Oct/2026:13:55:36 -0700", "2026-10-10T20:55:36Z"},
           {"%d %b %Y|%m/%d/%y %I:%M:%S.%f %p", "3/14/26 1:02:03.25 PM", "2026-03-14T13:02:03.250Z"},
           {"epoch", "1773496536.5", "2026-03-14T13:55:36.500Z"},
           {"epoch_ms", "-1000000001", "1969-12-20T10:13:19.999Z"},
           {"epoch_ns", "1773496536000001000", "2026-03-14T13:55:36.000001Z"}}) {
    options.settings = {};
    EXPECT_THAT(failure_of("1," + time + "\n", times), HasSubstr("-D csv.time_format="));
    options.settings = {{"csv.time_format", format}};
    EXPECT_THAT(run(times), ElementsAre("1|" + expected));
  }
  options.settings = {{"csv.time_format", "%d %b %Y|epoch"}};
  for (const std::string time : {"30 Feb 2026", "14 Mar 2026 noon", "1773496536000"})
    EXPECT_THAT(failure_of("1," + time + "\n", times), HasSubstr("not a time")) << time;
  for (const char* format : {"%Y %Z", "%b %d", "%F %I:%M"}) {
    options.settings = {{"csv.time_format", format}};
    EXPECT_THAT(failure_of(times), HasSubstr("the time format")) << format;
  }
}

TEST_F(CsvDialects, AnUnclosedQuoteIsNamedWhateverTheMemory) {
  const std::string file = "a,1\n\"b,2\n" + join_lines(Lines(400'000, std::string(60, 'c') + ",3"));
  for (const std::uint64_t memory : {16U << 20, 128U << 20, 160U << 20}) {
    options.memory = memory;
    options.threads = 1;
    EXPECT_THAT(failure_of(file, csv_of<S, I>()), HasSubstr("in:2: a quoted field has no closing quote"));
  }
}

}  // namespace
}  // namespace mr::test
