// `mr streaming` with real scripts, and `pipe` in C++.
#include <boost/algorithm/string.hpp>
#include <boost/filesystem/operations.hpp>

#include <csignal>

#include "support/nodes.hpp"

namespace mr::test {
namespace {

const std::string kKeyFieldPartitioner = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
const std::string kKeyFieldComparator =
    "-Dmapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";

class Streaming : public ::testing::Test {
 protected:
  [[nodiscard]] Lines command(const Lines& options) const {
    return Lines{program("mr"), "streaming", "-input", in, "-output", out, "--scratch", scratch.path()} + options;
  }

  std::vector<Lines> parts(const Lines& options) {
    boost::filesystem::remove_all(out);
    ending = Process(command(options)).finish();
    EXPECT_EQ(ending.status, 0) << ending.err;
    return read_parts(out);
  }
  Lines run(std::string_view input, const Lines& options) {
    dir.write("in", input);
    return parts(options).at(0);
  }
  std::vector<Lines> parts_here_and_on_workers(const Lines& options) {
    std::vector<Lines> here = parts(options);
    EXPECT_EQ(parts(options + Lines{"--workers", "2"}), here);
    return here;
  }
  std::string failure_of(const Lines& options, int status = 1) {
    ending = Process(command(options)).finish();
    EXPECT_EQ(ending.status, status) << ending.err;
    return ending.err;
  }

  TempDir dir;
  TempDir scratch;
  const std::string in = dir / "in";
  const std::string out = dir / "out";
  Process::Ending ending{};
};

std::vector<Lines> key_field_table(const std::string& name) {
  std::vector<Lines> rows;
  for (const std::string& line : lines_of(read_file(MR_SOURCE_DIR "/tests/fixtures/keyfield/" + name)))
    boost::split(rows.emplace_back(), line, boost::is_any_of("\t"));
  return {rows.begin() + 1, rows.end()};
}

Lines key_field_keys(const Lines& row) {
  return lines_of(read_file(MR_SOURCE_DIR "/tests/fixtures/keyfield/" + row[0]));
}
char key_field_separator(const Lines& row) { return row[1] == "TAB" ? '\t' : row[1].front(); }

TEST_F(Streaming, SortsByKeyFieldsAsHadoop) {
  ASSERT_EQ(key_field_table("sort.tsv").size(), 23);
  for (const Lines& row : key_field_table("sort.tsv")) {
    const Lines keys = key_field_keys(row);
    Lines expected;
    for (const std::string_view number : words(row[3])) expected.push_back(keys.at(parse<std::size_t>(number) - 1));
    EXPECT_EQ(run(join_lines(keys), {"-mapper", "cat", "-Dstream.map.output=keyonlytext", kKeyFieldComparator,
                                     "-Dmapred.text.key.comparator.options=" + row[2],
                                     std::string("-Dmap.output.key.field.separator=") + key_field_separator(row)}),
              expected)
        << row[0] << " " << row[2];
  }
}

TEST(KeyFields, PartitionAsHadoop) {
  ASSERT_EQ(key_field_table("partition.tsv").size(), 26);
  for (const Lines& row : key_field_table("partition.tsv")) {
    const KeyFields fields(row[2], key_field_separator(row));
    Lines partitions;
    for (const std::string& key : key_field_keys(row))
      partitions.push_back(std::to_string(fields.partition(key, parse<std::uint32_t>(row[3]))));
    EXPECT_EQ(boost::join(partitions, " "), row[4]) << row[0] << " " << row[2];
  }
  for (const char* malformed : {"-k0", "k1", "-k1,x", "-k1 2"}) EXPECT_THROW(KeyFields{malformed}, UsageError);
}

TEST_F(Streaming, CountsWordsWithACombinerThatPrintsInAnyOrder) {
  const std::string fixture = MR_SOURCE_DIR "/tests/fixtures/wordcount/";
  for (const char* name : {"a.txt", "b.txt"})
    dir.write(std::string("in/") + name, read_file(fixture + "input/" + name));
  dir.write("split.py", "def words(line):\n    return line.split()\n");
  dir.write("map.py", R"(#!/usr/bin/env python3
import sys, split
for line in sys.stdin:
    for word in split.words(line):
        print(word, 1, sep='\t')
        print('reporter:counter:words,seen,1', file=sys.stderr)
)");
  const std::string sum = R"(awk -F'\t' '{ n[$1] += $2 } END { for (k in n) print k "\t" n[k] }')";
  dir.write("combine", sum + " | sort -r\n");
  dir.write("reduce",
            R"(awk -F'\t' '$1 != k { if (NR > 1) print k "\t" n; k = $1; n = 0 } { n += $2 } END { print k "\t" n }')");
  const auto result =
      parts_here_and_on_workers({"-files", dir / "split.py," + dir / "combine," + dir / "reduce", "-file",
                                 dir / "map.py", "-mapper", dir / "map.py", "-combiner", "combine", "-reducer",
                                 "./reduce", "-numReduceTasks", "2", "--counters", dir / "counters"});
  EXPECT_EQ(result, read_parts(fixture + "output"));
  EXPECT_THAT(names_in(out), ElementsAre("_SUCCESS", "part-00000", "part-00001"));
  std::int64_t total = 0;
  for (const std::string& line : read_output(out)) total += parse<std::int64_t>(line.substr(line.find('\t') + 1));
  EXPECT_THAT(read_file(dir / "counters"), AllOf(HasSubstr("\"seen\":" + std::to_string(total)),
                                                 HasSubstr("\"COMBINE_INPUT_RECORDS\":" + std::to_string(total))));
}

TEST_F(Streaming, SortsValuesSecondarily) {
  dir.write("in", "1901 -5\n1902 100\n1901 30\n1902 99\n1901 7\n");
  EXPECT_THAT(parts_here_and_on_workers({"-D", "stream.num.map.output.key.fields=2", "-D",
                                         "mapred.text.key.partitioner.options=-k1,1", kKeyFieldComparator, "-D",
                                         "mapreduce.partition.keycomparator.options=-k1n -k2nr", "-D",
                                         "mapred.reduce.tasks=2", "-partitioner", kKeyFieldPartitioner, "-mapper",
                                         R"(tr " " "\t")", "-reducer", R"(awk '$1 != y { y = $1; print y "\t" $2 }')"}),
              ElementsAre(ElementsAre("1902\t100"), ElementsAre("1901\t30")));
}

TEST_F(Streaming, JoinsByTheNameOfTheInputFile) {
  dir.write("in/orders", "2,50\n1,70\n2,5\n");
  dir.write("in/users", "1,Ada\n2,Bo\n");
  dir.write("tag",
            "#!/bin/sh\ncase $mapreduce_map_input_file in file:/*/users) t=0;; *) t=1;; esac\nsed \"s/,/\t$t\t/\"\n");
  EXPECT_THAT(parts_here_and_on_workers({"-Dstream.num.map.output.key.fields=2", "-Dnum.key.fields.for.partition=1",
                                         "-partitioner", kKeyFieldPartitioner, "-file", dir / "tag", "-mapper", "tag",
                                         "-reducer", R"(awk '$2 == 0 { n = $3; next } { print n "\t" $3 }')"}),
              ElementsAre(ElementsAre("Ada\t70", "Bo\t50", "Bo\t5")));
}

TEST_F(Streaming, LooksUpInACachedArchive) {
  dir.write("in", "b\na\n");
  dir.write("tables/names", "a Ada\nb Bo\n");
  ASSERT_EQ(Process({"tar", "-C", dir / "tables", "-czf", dir / "t.tgz", "names"}).finish().status, 0);
  dir.write("find.py",
            "import os, sys\nnames = dict(map(str.split, open('t/names')))\n"
            "for line in sys.stdin: print(os.environ['HELLO'], names[line.strip()], os.environ['my_mark'])\n");
  EXPECT_THAT(
      parts_here_and_on_workers({"-archives", dir / "t.tgz#t", "-files", dir / "find.py", "-D", "my.mark=!", "-cmdenv",
                                 "HELLO=good day", "-mapper", "python3 find.py", "-reducer", "NONE"}),
      ElementsAre(ElementsAre("good day Bo !\t", "good day Ada !\t")));
}

TEST_F(Streaming, Aggregates) {
  EXPECT_THAT(run("LongValueSum:a\t2\nLongValueSum:a\t-5\nlongvaluemax:b\t7\nlongvaluemax:b\t3\nDoubleValueSum:c\t1\n"
                  "DoubleValueSum:c\t2\nStringValueMax:d\t\xEF\xBC\xA1\nStringValueMax:"
                  "d\t\xF0\x9F\x98\x80\nUniqValueCount:e\tx\n"
                  "UniqValueCount:e\ty\nUniqValueCount:e\tx\nValueHistogram:f\tx\t2\nValueHistogram:"
                  "f\ty\nValueHistogram:f\tx\n",
                  {"-mapper", "cat", "-reducer", "aggregate"}),
              ElementsAre("c\t3.0", "a\t-3", "d\t\xEF\xBC\xA1", "e\t2", "f\t2\t1\t3\t3\t2.0\t1.0", "b\t7"));
}

TEST_F(Streaming, FollowsSeparatorsAndFormats) {
  EXPECT_THAT(run("b\r\n\na\n", {}), ElementsAre("0\tb", "3\t", "4\ta"));
  EXPECT_THAT(run("x::2::q\nx::1::r\ny\n",
                  {"-mapper", "cat", "-Dstream.map.output.field.separator=::", "-Dstream.num.map.output.key.fields=2",
                   "-Dmapred.textoutputformat.separator=;"}),
              ElementsAre("x::1;r", "x::2;q", "y;"));
  EXPECT_THAT(run("b=1\na=2\n", {"-inputformat", "KeyValueTextInputFormat",
                                 "-Dkey.value.separator.in.input.line==", "-mapper", "cat"}),
              ElementsAre("a\t2", "b\t1"));
  EXPECT_THAT(run("b\na\n", {"-io", "keyonlytext", "-mapper", "cat", "-reducer", "cat"}), ElementsAre("a", "b"));
  EXPECT_THAT(run("b\na\n", {"-io", "rawbytes", "-mapper", "cat", "-reducer", "cat"}), ElementsAre("01 62\t01 61"));
  EXPECT_THAT(run("1 2 3\n", {"-mapper", "org.apache.hadoop.mapred.lib.FieldSelectionMapReduce",
                              "-Dmapred.data.field.separator= ", "-Dmap.output.key.value.fields.spec=2:0-"}),
              ElementsAre("3\t1 2 3"));
  EXPECT_THAT(run("b a b\n", {"-mapper", "org.apache.hadoop.mapred.lib.TokenCountMapper", "-reducer",
                              "org.apache.hadoop.mapred.lib.LongSumReducer"}),
              ElementsAre("a\t1", "b\t2"));
  dir.write("in", "a\nb\nc\n");
  EXPECT_THAT(
      parts({"-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat", "-mapper", "cat", "-reducer", "NONE"}),
      ElementsAre(ElementsAre("0\ta"), ElementsAre("2\tb"), ElementsAre("4\tc")));
}

TEST_F(Streaming, ReadsAndWritesSequenceFiles) {
  dir.write("in", read_file(MR_SOURCE_DIR "/tests/fixtures/seq/float-double.none.seq"));
  ASSERT_EQ(Process(command({"-inputformat", "SequenceFileAsTextInputFormat", "-mapper", "cat", "-numReduceTasks", "0",
                             "-outputformat", "org.apache.hadoop.mapred.SequenceFileOutputFormat",
                             "-Dmapred.output.compress=true"}))
                .finish()
                .status,
            0);
  EXPECT_EQ(Process({program("mr"), "cat", out}).finish().out,
            read_file(MR_SOURCE_DIR "/tests/fixtures/seq/float-double.txt"));
  EXPECT_THAT(Process({program("mr"), "cat", "--info", out}).finish().out, HasSubstr("deflate of each record"));
}

TEST_F(Streaming, NamesPartsAsHadoop) {
  dir.write("in/a", "small\n");
  dir.write("in/b", "the largest\n");
  dir.write("in/c", "");
  EXPECT_THAT(parts({"-mapper", "wc -c", "-numReduceTasks", "0"}),
              ElementsAre(ElementsAre("12\t"), ElementsAre("6\t"), ElementsAre("0\t")));
  EXPECT_THAT(parts({"-mapper", "sed s/.*/b/", "-reducer", "wc -l", "-numReduceTasks", "2"}),
              ElementsAre(IsEmpty(), ElementsAre("2\t")));
  parts({"-mapper", "sed s/.*/b/", "-numReduceTasks", "2", "-lazyOutput"});
  EXPECT_THAT(names_in(out), ElementsAre("_SUCCESS", "part-00001"));
  parts({"-mapper", R"(sh -c 'cat >${mapreduce_task_output_dir#file:}/copy-$mapred_task_partition')"});
  EXPECT_EQ(read_file(out + "/copy-1"), "the largest\n");
}

TEST_F(Streaming, NeverDeadlocks) {
  std::string input;
  for (int i = 0; i < 400'000; ++i) input += "line " + std::to_string(i) + "\n";
  const auto mapped = [&](const std::string& mapper) {
    return run(input, {"-mapper", mapper, "-reducer", "NONE", "-io", "keyonlytext"});
  };
  EXPECT_EQ(mapped("sh -c 'seq 500000; seq 500000 >&2; cat'").size(), 900'000);
  EXPECT_EQ(mapped("tac").back(), "line 0");
  EXPECT_THAT(mapped("head -1"), ElementsAre("line 0"));
  EXPECT_THAT(mapped("sh -c 'exec >&-; cat >/dev/null'"), IsEmpty());
  EXPECT_THAT(mapped(R"(sh -c 'printf "a\r"; sleep 0.1; printf "\n\nb\rc"')"), ElementsAre("a", "", "b", "c"));
}

TEST_F(Streaming, ReportsAFailedCommand) {
  dir.write("in", "a\n");
  EXPECT_THAT(
      failure_of({"-mapper", R"(sh -c 'cat; printf "bad\033luck" >&2; exit 3')", "--max-bad-records", "9"}),
      AllOf(HasSubstr("sh -c cat"), HasSubstr("status 3"), HasSubstr(in + " from byte 0"), HasSubstr("bad\\x1bluck")));
  EXPECT_THAT(failure_of({"-mapper", "no-such-program"}), HasSubstr("there is no program \"no-such-program\""));
  EXPECT_THAT(failure_of({"-mapper", "sleep 100", "-Dmapred.task.timeout=100"}), HasSubstr("neither read nor wrote"));
  EXPECT_THAT(failure_of({"-mapper", "cat", "-reducer", "aggregate"}), HasSubstr("record 1 from the command \"cat\""));
  EXPECT_THAT(failure_of({"-mapper", "echo a", "-io", "rawbytes"}), HasSubstr("ends within a record"));
  EXPECT_THAT(names_in(dir.path()), ElementsAre("in"));
  EXPECT_THAT(run("a\n", {"-mapper", "sh -c 'cat; exit 3'", "-Dstream.non.zero.exit.is.failure=false"}),
              ElementsAre("a\t"));
}

TEST_F(Streaming, RefusesWhatCouldChangeTheResultAndNotesTheRest) {
  EXPECT_THAT(failure_of({"-mapper", "cat"}, 5), HasSubstr(in));
  dir.write("in/deeper/a", "a\n");
  EXPECT_THAT(failure_of({"-mapper", "cat"}, 5), HasSubstr("holds a directory"));
  EXPECT_THAT(failure_of({"-Dmapreduce.map.skip.maxrecords=1"}), HasSubstr("mapreduce.map.skip.maxrecords"));
  EXPECT_THAT(failure_of({"-io", "typedbytes", "-mapper", "cat"}), HasSubstr("typedbytes"));
  EXPECT_THAT(failure_of({"-partitioner", "com.example.Mine"}), HasSubstr("com.example.Mine"));
  EXPECT_THAT(failure_of({"-mapper", "wc", "stray"}), HasSubstr("stray"));
  dir.write("job.xml",
            "<configuration><property><name>mapred.input.dir.recursive</name><value>true</value></property>"
            "<property><name>mapreduce.map.memory.mb</name><value>2048</value></property></configuration>");
  EXPECT_THAT(parts({"-conf", dir / "job.xml", "-libjars", "x.jar", "-mapper", "cat"}),
              ElementsAre(ElementsAre("a\t")));
  EXPECT_THAT(ending.err, HasSubstr("no effect: -libjars, mapreduce.map.memory.mb."));
  EXPECT_THAT(failure_of({"-conf", dir / "job.xml", "-mapper", "cat"}, 5), HasSubstr("already exists"));
}

TEST_F(Streaming, LeavesNoProcessBehind) {
  dir.write("in", "a\n");
  const auto await_end_of_grandchild = [&] {
    const std::string status = "/proc/" + lines_of(read_file(dir / "pid")).at(0) + "/cmdline";
    await([&] { return Process({"cat", status}).finish().out.empty(); }, "the grandchild's end");
    await([&] { return names_in(scratch.path()).empty(); }, "an empty scratch directory");
    boost::filesystem::remove(dir / "pid");
  };
  const std::string start = "sh -c 'sleep 1000 & echo $! >pid; mv pid " + dir / "pid" + "; ";
  Process killed(command({"-mapper", start + "wait'"}));
  await([&] { return boost::filesystem::exists(dir / "pid"); }, "the grandchild");
  killed.signal(SIGKILL);
  await_end_of_grandchild();
  EXPECT_THAT(parts({"-mapper", start + "cat'"}), ElementsAre(ElementsAre("a\t")));
  await_end_of_grandchild();
}

using Piping = JobTest;

TEST_F(Piping, FeedsRowsAsTextAndNeverToAShell) {
  options.reducers = 1;
  EXPECT_THAT(run("$(b) `a`\n$(b)\n",
                  [](Job& job) {
                    job.read_lines(job.input(0))
                        .flat_map(TokenCounter{})
                        .reduce_by_key(std::plus{})
                        .pipe({"awk", "{ print $2, $1 }"})
                        .sort()
                        .write_text(job.output());
                  }),
              ElementsAre("1 `a`", "2 $(b)"));
}

}  // namespace
}  // namespace mr::test
