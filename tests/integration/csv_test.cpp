#include <boost/filesystem/operations.hpp>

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

TEST_F(Csv, ColumnsArePickedByPosition) {
  const auto pick = [](Job& job) {
    job.read_csv<std::pair<int, std::string_view>>(job.inputs(), {.positions = {3, 1}}).write_text(job.output());
  };
  for (const char* content :
       {"a|x, y|1|z|\nb|w|2||\n", "a,x,1,z\nb,w,2,\n", "Stock\nname;note;count;more\na;x;1;z\nb;w;2;z\n"})
    EXPECT_THAT(run(content, pick), ElementsAre("1\ta", "2\tb")) << content;
  EXPECT_THAT(failure_of("a,x,1,z\nb,x,1,z\nc,x,3,4,z\n", pick), HasSubstr("in:3: "));
  EXPECT_THAT(failure_of("a,1\n", pick), HasSubstr("in:1: "));
}

TEST_F(Csv, RowsThatLookLikeDataAreNotTakenForTitles) {
  EXPECT_THAT(
      failure_of("7|a|8\n2|b|1\n3|c|4\n",
                 [](Job& job) {
                   job.read_csv<std::pair<int, int>>(job.inputs(), {.columns = {"1", "2"}}).write_text(job.output());
                 }),
      HasSubstr("may be titles or data"));
}

TEST_F(Csv, AnErrorSpeaksOfTheDelimiterThatTheFileHas) {
  EXPECT_THAT(failure_of("1|a, b, c|2|3|4\n5|d|6|7|8\n", copy_items), HasSubstr("5 fields between '|'"));
}

TEST_F(Csv, FilesAsPeopleSaveThemGiveTheSameRows) {
  for (const char* content : {
           "big box,1,2.5\nb,-2,\n",
           "big box,1,2.5\r\nb,-2,",
           "\uFEFFbig box,1,2.5\rb,-2,\r",
           " big box , +1 ,\t2.50\nb, -2, \n",
           "\"big box\",\"1\",\"2.5\"\n \"b\" ,-2,\"\"\n",
           "big box;1;2.5\nb;-2;\n",
           "big box\t1\t2.5\nb\t-2\t\n",
           "sep=|\r\nbig box|1|2.5\r\nb|-2|\r\n",
           "Item,Count,Price\nbig box,1,2.5\nb,-2,\n",
           "Stock, by item;;\n\nItem;Count;Price\nbig box;1;2.5\nb;-2;\n",
           "big box,1,2.5,\nb,-2,,\n",
           "big box,1.0,2.5\nb,-2.00,\n",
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

TEST_F(Csv, NamedColumnsAreFoundInEachFile) {
  const auto copy = [](Job& job) {
    job.read_csv<Item>(job.inputs(), {.columns = {"name", "count", "unit_price"}}).write_text(job.output());
  };
  dir.write("in/a", "Unit Price,extra,NAME,count\n2,x,a,1\n");
  dir.write("in/b", "b,3,4\n");
  dir.write("in/c", "unit-price,count,name\n6,5,c\n");
  EXPECT_THAT(run(copy), ElementsAre("a\t1\t2", "b\t3\t4", "c\t5\t6"));
  EXPECT_EQ(counters.get(Builtin::HEADER_ROWS_SKIPPED), 2);

  dir.write("in/c", "amount,name,unit_price\n5,c,6\n");
  boost::filesystem::remove_all(out);
  EXPECT_THAT(failure_of(copy), HasSubstr("-D csv.column.count=NAME"));
  options.settings = {{"csv.column.count", "amount"}};
  boost::filesystem::remove(dir / "in/a");
  EXPECT_THAT(run(copy), ElementsAre("b\t3\t4", "c\t5\t6"));
}

TEST_F(Csv, WhatCannotBeToldIsAskedFor) {
  const auto copy = [](Job& job) {
    job.read_csv<std::pair<std::string, std::string>>(job.inputs()).write_text(job.output());
  };
  EXPECT_THAT(failure_of("name,city\nAnn,Rome\n", copy), HasSubstr("-D csv.header=true or -D csv.header=false"));
  EXPECT_THAT(failure_of("1,2;3\n4,5;6\n", copy), HasSubstr("-D csv.delimiter"));
  EXPECT_THAT(failure_of("a,n/a,n/a\nb,1,2\n", copy_items), HasSubstr("in:1: column 2"));
  const auto prices = [](Job& job) {
    job.read_csv<std::pair<std::string, double>>(job.inputs(), {.columns = {"name", "price"}}).write_text(job.output());
  };
  EXPECT_THAT(failure_of("apple;1,50\npear;2,25\n", prices), HasSubstr("-D csv.delimiter"));
  EXPECT_THAT(failure_of("apple,1\nname,price\npear,2\n", prices), HasSubstr("-D csv.skip"));
  options.settings = {{"csv.column.name", ""}};
  EXPECT_THAT(run(",price\na,1\nb,2\n", prices), ElementsAre("a\t1", "b\t2"));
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
  EXPECT_THAT(failure_of("a,1,2,5\n", copy_items), HasSubstr("has 4 fields between ',', not 3"));
  EXPECT_THAT(failure_of("a,1,\nb\nc,1\n", copy_items), HasSubstr("in:2: the row \"b\" has 1 field"));
  EXPECT_THAT(failure_of("Stock\na,1,\n", copy_items), HasSubstr("-D csv.skip=ROWS"));
  EXPECT_THAT(failure_of("a,1,\n\"b\nc\"d,1,\n", copy_items), HasSubstr("in:2: column 1 of the row"));
  EXPECT_THAT(failure_of("a,1,\n\"b,1,\nc,1,\n", copy_items), HasSubstr("in:2: a quoted field has no closing quote"));
}

TEST_F(Csv, TheLineNumberIsRightInALateSplit) {
  options.split_size = 50'000;
  Lines lines(40'000, "name,1,2\r");
  lines[33'332] = "name,one,2";
  EXPECT_THAT(failure_of(join_lines(lines), copy_items), HasSubstr("in:33333: column 2"));
}

}  // namespace
}  // namespace mr::test
