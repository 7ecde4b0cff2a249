#include "support/jobs.hpp"

namespace mr::test {
namespace {

using Csv = JobTest;

struct Item {
  std::string_view name;
  std::int32_t count;
  std::optional<double> price;
};

void copy_items(Job& job) { job.read_csv<Item>(job.inputs()).write_text(job.output()); }

TEST_F(Csv, FilesAsPeopleSaveThemGiveTheSameRows) {
  for (const char* content : {
           "big box,1,2.5\nb,-2,\n",
           "big box,1,2.5\r\nb,-2,",
           "\uFEFFbig box,1,2.5\rb,-2,\r",
           " big box , +1 ,\t2.50\nb, -2, \n",
           "\"big box\",\"1\",\"2.5\"\n \"b\" ,-2,\"\"\n",
           "\nbig box,1,2.5\n\n  \n,,\n,\nb,-2,\n\n",
       }) {
    EXPECT_THAT(run(content, copy_items), ElementsAre("big box\t1\t2.5", "b\t-2\t")) << content;
  }
  EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 2);
  EXPECT_EQ(counters.get(Builtin::EMPTY_ROWS_SKIPPED), 6);
}

TEST_F(Csv, QuotesProtectDelimitersBlanksAndQuotes) {
  EXPECT_THAT(run("\" a,\"\"b\"\"\",1,\n5\" disk,2,\n", copy_items), ElementsAre(" a,\"b\"\t1\t", "5\" disk\t2\t"));
}

TEST_F(Csv, EachFilesHeaderIsSkippedAtAnySplitSize) {
  dir.write("in/a", "name;count;price\na;1;2\n");
  dir.write("in/b", "name;count;price\nb;3;4\nc;5;6\n");
  options.settings = {{"csv.header", "true"}, {"csv.delimiter", ";"}};
  for (options.split_size = 1; options.split_size < 30U; ++*options.split_size)
    EXPECT_THAT(run(copy_items), ElementsAre("a\t1\t2", "b\t3\t4", "c\t5\t6"));
}

TEST_F(Csv, ALongRowAmongShortOnesIsRead) {
  const std::string name(100'000, 'n');
  EXPECT_TRUE(run("a,1,\n" + name + ",2,\r\nb,3,\n", copy_items) == (Lines{"a\t1\t", name + "\t2\t", "b\t3\t"}));
}

TEST_F(Csv, ABadRowIsNamedWithItsCauseAndARemedy) {
  EXPECT_THAT(failure_of("a,1,\n\nb,1x,\n", copy_items),
              HasSubstr("in:3: column 2 holds \"1x\", which is not a whole number"));
  EXPECT_THAT(failure_of("a,3000000000,\n", copy_items), HasSubstr("from -2147483648 to 2147483647"));
  EXPECT_THAT(failure_of("a,,1\n", copy_items), HasSubstr("std::optional"));
  EXPECT_THAT(failure_of("a,1,2,5\n", copy_items), HasSubstr("has 4 fields, not 3"));
  EXPECT_THAT(failure_of("a,1,\nb\nc,1\n", copy_items), HasSubstr("in:2: the line \"b\" has 1 field, not 3"));
  EXPECT_THAT(failure_of("name,count,price\n", copy_items), HasSubstr("-D csv.header=true"));
  EXPECT_THAT(failure_of("a;1;2,5\n", copy_items), HasSubstr("-D csv.delimiter=';'"));
  EXPECT_THAT(failure_of("\"a\nb\",1,\n", copy_items), HasSubstr("no closing quote"));
}

TEST_F(Csv, TheLineNumberIsRightInALateSplit) {
  options.split_size = 50'000;
  Lines lines(40'000, "name,1,2\r");
  lines[33'332] = "name,one,2";
  EXPECT_THAT(failure_of(join_lines(lines), copy_items), HasSubstr("in:33333: column 2"));
}

}  // namespace
}  // namespace mr::test
