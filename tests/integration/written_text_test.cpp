// Output stays what it was.
#include "support/process.hpp"
#include "support/reading.hpp"

namespace mr::test {
namespace {

using WrittenText = JobTest;

TEST_F(WrittenText, ARowThatWouldReadBackAsOthersIsRefused) {
  const auto write = [&](auto row) { return [=, this](Job& job) { job.from({row}).write_text(out); }; };
  EXPECT_THAT(failure_of(write(std::pair{S("guest\nadmin"), 1})),
              AllOf(HasSubstr("a line break"), HasSubstr("mr::CsvFormat")));
  EXPECT_THAT(failure_of(write(std::pair{S("a\tb"), 1})), HasSubstr("a tab"));
  EXPECT_THAT(failure_of(write(std::pair{1, std::string(300, 'a') + "\r"})), HasSubstr("a line break"));
  EXPECT_THAT(failure_of(write(std::tuple{1, 2, std::vector<S>{"0123456789\t"}})), HasSubstr("a tab"));
  EXPECT_THAT(run(write(std::pair{1, S("a\tb")})), ElementsAre("1\ta\tb"));
  EXPECT_THAT(run(write(S("a\tb\nc"))), ElementsAre("a\tb", "c"));
  options.settings = {{"text.verbatim", "true"}};
  EXPECT_THAT(run(write(std::pair{S("guest\nadmin"), 1})), ElementsAre("guest", "admin\t1"));
}

TEST_F(WrittenText, AFormulaStaysTextInASpreadsheet) {
  const Lines formulas{"=1+2", " =A1", "'=1", "@SUM(A1)", "-2+LOG10(3)", "+cmd|' /C calc'!A0", "-'[book]s'!A1"};
  const Lines harmless{"+1 (555) 010-9999", "+44(0)20 7946", "-12.5", "-5 (1)", "@ann_b", "a=b", "'quoted'", "-",
                       "@ann hi!"};
  const auto write = [&](const Lines& cells) { return [&](Job& job) { job.from(cells).write(out, CsvFormat{}); }; };
  EXPECT_EQ(run(write(harmless)), harmless);
  EXPECT_THAT(summary_of("", write(formulas)), HasSubstr("formula cells guarded 7"));
  const Lines guarded = read_output(out);
  EXPECT_THAT(guarded, ::testing::Each(::testing::ContainsRegex("^\"?'")));
  options.settings = {{"csv.header", "false"}};
  EXPECT_EQ(run(join_lines(guarded), csv_of<S>()), formulas);
  options.settings = {{"csv.header", "false"}, {"csv.verbatim", "true"}};
  EXPECT_EQ(run(csv_of<S>()).at(0), "'=1+2");
  EXPECT_EQ(run(write(formulas)).at(0), "=1+2");
}

TEST_F(WrittenText, PrintsDoNotReachPartsWhenStandardDescriptorsAreClosed) {
  const std::string customers = dir.write("customers", "1,ann,north\n");
  const std::string orders = dir.write("orders", "1,1,5\n");
  for (const char* closing : {">&- 2>&-", "<&- >&- 2>&-"}) {
    Process job({"/bin/sh", "-c", std::string("exec \"$@\" ") + closing, "sh", program("node-jobs"), "-D", "print=true",
                 "--overwrite", customers, orders, out});
    ASSERT_EQ(job.finish().status, 0);
    EXPECT_THAT(read_output(out), ElementsAre("ann\t5"));
  }
}

TEST_F(WrittenText, ABugInAStepIsNoBadRecord) {
  options.max_bad_records = 100;
  const auto look_up = [&](Job& job) {
    job.read_lines(in)
        .map([names = std::map<int, int>{{1, 10}}](S line) { return names.at(parse<int>(line)); })
        .write_text(out);
  };
  EXPECT_THAT(run("1\nx\n", look_up), ElementsAre("10"));
  EXPECT_THAT(failure_of("1\nx\n2\n", look_up), HasSubstr("in:3: map::at"));
}

}  // namespace
}  // namespace mr::test
