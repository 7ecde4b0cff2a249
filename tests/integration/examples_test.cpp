// The example programs, run as a user runs them.
#include <boost/filesystem/operations.hpp>

#include "support/jobs.hpp"
#include "support/process.hpp"

namespace mr::test {
namespace {

class Examples : public JobTest {
 protected:
  /// Runs `program [arguments] /dev/stdin out` with `input` on a pipe.
  Process::Ending start(const std::string& name, Lines arguments, std::string_view input = "") {
    boost::filesystem::remove_all(out);
    arguments.insert(arguments.begin(), program(name));
    arguments.insert(arguments.end(), {"/dev/stdin", out});
    return Process(arguments).feed(input).finish();
  }

  Lines output_of(const std::string& name, const Lines& arguments, std::string_view input) {
    const Process::Ending ending = start(name, arguments, input);
    EXPECT_EQ(ending.status, 0) << ending.err;
    return read_output(out);
  }
};

/// A weather record with the fields that the examples read.
std::string weather(const std::string& year, const std::string& temperature_and_quality) {
  return std::string(105, '0').replace(15, 4, year).replace(87, 6, temperature_and_quality) + "\n";
}

TEST_F(Examples, Wordcount) {
  EXPECT_THAT(output_of("wordcount", {"--reducers", "1"}, "b a\tb\n\vcafé"), ElementsAre("a\t1", "b\t2", "café\t1"));
}

TEST_F(Examples, SortLines) {
  EXPECT_THAT(output_of("sort-lines", {"--reducers=3", "--memory", "1M"}, "b\né\n\nB\nb\n"),
              ElementsAre("", "B", "b", "b", "é"));
}

TEST_F(Examples, SalesByModel) {
  const std::string sales = "m1,2,north\nm2,5,south\nm1,4,south\n";
  EXPECT_THAT(sorted(output_of("sales-by-model", {}, sales)), ElementsAre("m1\t6", "m2\t5"));
  EXPECT_THAT(output_of("sales-by-model", {"-D", "area=north"}, sales), ElementsAre("m1\t2"));
  EXPECT_THAT(start("sales-by-model", {"-Daera=north"}, sales).err, HasSubstr("never read -D aera"));
}

TEST_F(Examples, MaxTemperature) {
  const std::string records = weather("1950", "-00111") + weather("1950", "-00055") + weather("1950", "+99999") +
                              weather("1950", "+05002") + weather("1949", " 04001") + weather("1949", "+00124");
  EXPECT_THAT(sorted(output_of("max-temperature", {"--counters", dir / "json"}, records)),
              ElementsAre("1949\t12", "1950\t-5"));
  EXPECT_THAT(read_file(dir / "json"), AllOf(HasSubstr(R"("Temperature":{"MALFORMED":1,"MISSING":1})"),
                                             HasSubstr(R"("TemperatureQuality":{"1":2,"2":1,"4":1,"5":1,"9":1})"),
                                             HasSubstr(R"("MAP_INPUT_RECORDS":6)")));
}

TEST_F(Examples, MaxTemperatureOnRealRecords) {
  const std::string ncdc = MR_SOURCE_DIR "/../shared/hadoop/ncdc/";
  if (!boost::filesystem::exists(ncdc)) GTEST_SKIP() << "no NCDC records in " << ncdc;
  ASSERT_EQ(Process({program("max-temperature"), "--counters", dir / "json", ncdc + "190*.gz", out}).finish().status,
            0);
  EXPECT_THAT(sorted(read_output(out)), ElementsAre("1901\t317", "1902\t244"));
  EXPECT_THAT(read_file(dir / "json"),
              AllOf(HasSubstr(R"("Temperature":{"MISSING":1},"TemperatureQuality":{"1":13129,"9":1})"),
                    HasSubstr(R"("MAP_INPUT_RECORDS":13130)")));
  EXPECT_THAT(sorted(output_of("max-temperature", {}, read_file(ncdc + "odd.txt"))),
              ElementsAre("1949\t12", "1950\t22"));
}

TEST_F(Examples, HottestByYearAndSortByTemperature) {
  const Lines records{weather("1950", "+00051"), weather("1949", "-00111"), weather("1950", "+99999"),
                      weather("1950", "+00221")};
  const std::string input = records[0] + records[1] + records[2] + records[3];
  EXPECT_THAT(output_of("hottest-by-year", {}, input), ElementsAre("1949\t-11", "1950\t22"));
  const Lines expected = lines_of("-11\t" + records[1] + "5\t" + records[0] + "22\t" + records[3]);
  EXPECT_EQ(output_of("sort-by-temperature", {"--reducers", "3"}, input), expected);
  EXPECT_EQ(output_of("sort-by-temperature", {"--reducers", "1", "-D", "order=partial"}, input), expected);
  EXPECT_EQ(start("sort-by-temperature", {"-D", "order=any"}).status, 2);
}

TEST_F(Examples, Sessions) {
  EXPECT_THAT(sorted(output_of("sessions", {}, "u,3601,/a\nv,5,/b\nu,0,/c\nu,1800,/d\nu,1800,/e\n")),
              ElementsAre("u\t2\t4", "v\t1\t1"));
}

TEST_F(Examples, Grep) {
  EXPECT_THAT(output_of("grep", {"-D", "pattern=x=([a-z]+)", "-D", "group=1"}, "x=c x=b\nx=1\nx=c,x=a\n"),
              ElementsAre("2\tc", "1\ta", "1\tb"));
  EXPECT_EQ(start("grep", {"-D", "pattern=("}).status, 2);
}

TEST_F(Examples, SalesByArea) {
  const auto variant = [this](const std::string& name, const char* reducers) {
    return output_of("sales-by-area", {"-Dvariant=" + name, "--reducers", reducers},
                     "b,1,west\naa,2,east\nb,4,east\nb,8,west\n");
  };
  variant("partitioner", "1");
  EXPECT_EQ(read_parts(out), (std::vector<Lines>{{}, {"aa\t2", "b\t4"}, {}, {"b\t9"}}));
  EXPECT_THAT(variant("combiner", "1"), ElementsAre("aa\teast:2", "b\teast:4,west:9"));
  EXPECT_THAT(variant("struct-value", "1"), ElementsAre("east\t2\t6", "west\t2\t9"));
  EXPECT_THAT(variant("struct-key", "1"), ElementsAre("aa\teast\t2", "b\teast\t4", "b\twest\t9"));
  EXPECT_THAT(variant("raw-comparator", "3"), ElementsAre("east/b\t4", "west/b\t9", "east/aa\t2"));
  EXPECT_THAT(variant("sort-comparator", "3"), ElementsAre("aa\teast\t2", "b\teast\t4", "b\twest\t9"));
  EXPECT_THAT(variant("grouping-comparator", "4"), ElementsAre("east\t6", "west\t9"));
}

TEST_F(Examples, OrderJoinAndTopCustomers) {
  const std::string customers = dir.write("customers", "1,Ann,north\n2,Bo,north\n3,Cy,south\n4,Di,north\n");
  const std::string orders = "10,2,5\n11,1,7\n12,9,1\n13,2,2\n14,4,8\n";
  for (const char* strategy : {"-Dstrategy=auto", "-Dstrategy=shuffle", "-Dstrategy=broadcast"}) {
    EXPECT_THAT(sorted(output_of("order-join", {strategy, customers}, orders)),
                ElementsAre("1\tAnn\t11\t7", "2\tBo\t10\t5", "2\tBo\t13\t2", "4\tDi\t14\t8"));
    EXPECT_THAT(output_of("top-customers", {strategy, customers}, orders),
                ElementsAre("north\tDi\t8", "north\tAnn\t7", "north\tBo\t7"));
  }
  const Process::Ending explained = start("order-join", {"--explain", customers});
  EXPECT_THAT(explained.out, HasSubstr("fits in memory: then it is broadcast"));
  EXPECT_EQ(explained.status, 0);
  EXPECT_THAT(names_in(dir.path()), ElementsAre("customers"));
}

TEST_F(Examples, StationJoinAndMaxTemperatureByStation) {
  const std::string name = std::string("SOMEWHERE").append(20, ' ');
  const std::string stations =
      dir.write("stations", "USAF   WBAN  STATION NAME                  CTRY\n000000 00000 " + name + " FI\n");
  const std::string record = weather("1950", "+00121");
  EXPECT_THAT(output_of("max-temperature-by-station", {"--scratch", dir.path(), "--files", stations}, record),
              ElementsAre(name + "\t000000-00000\t12"));
  ASSERT_EQ(Process({program("station-join"), dir.write("in", record), stations, dir / "joined"}).finish().status, 0);
  EXPECT_EQ(read_output(dir / "joined"), lines_of("000000-00000\t" + name + "\t" + record));
}

TEST_F(Examples, StationJoinOnRealRecords) {
  const std::string ncdc = MR_SOURCE_DIR "/../shared/hadoop/ncdc/";
  if (!boost::filesystem::exists(ncdc)) GTEST_SKIP() << "no NCDC records in " << ncdc;
  const std::map<std::string, std::string> digests{{"sample.txt", "07ce33b10612c1240a8f7d5e6916dee2"},
                                                   {"190*.gz", "2acb70c6fc878658df0333e6c0ac62dc"},
                                                   {"odd.txt", "d69b135f0f4f7e468c7f637f96514528"}};
  for (const char* strategy : {"-Dstrategy=auto", "-Dstrategy=shuffle", "-Dstrategy=broadcast"}) {
    for (const auto& [records, digest] : digests) {
      ASSERT_EQ(Process({program("station-join"), "--overwrite", strategy, ncdc + records,
                         ncdc + "stations-fixed-width.txt", out})
                    .finish()
                    .status,
                0);
      EXPECT_THAT(Process({"md5sum"}).feed(join_lines(sorted(read_output(out)))).finish().out, HasSubstr(digest))
          << strategy << " " << records;
    }
  }
}

TEST_F(Examples, CompareCountsMergesTwoOutputs) {
  for (const auto& [name, text] : {std::pair{"a", "x y x"}, {"b", "y z"}}) {
    ASSERT_EQ(Process({program("wordcount"), "--reducers=3", "/dev/stdin", dir / name}).feed(text).finish().status, 0);
  }
  ASSERT_EQ(Process({program("compare-counts"), dir / "a", dir / "b", out}).finish().status, 0);
  EXPECT_THAT(sorted(read_output(out)), ElementsAre("x\t2\t0", "y\t1\t1", "z\t0\t1"));
}

TEST_F(Examples, InvertedIndex) {
  const std::string file = dir.write("f", "a b a\n");
  EXPECT_THAT(sorted(output_of("inverted-index", {file}, "b\n")),
              ElementsAre("a\t" + file + ":2", AllOf(HasSubstr("/dev/stdin:1"), HasSubstr(file + ":1"))));
}

TEST_F(Examples, Pagerank) {
  // The ranks solve a = 0.15 + 0.85 (b + c) and b = c = 0.15 + 0.85 a / 2.
  const Lines ranks = output_of("pagerank", {}, "a,b\na,c\nb,a\nc,a\n");
  ASSERT_EQ(ranks.size(), 3);
  EXPECT_THAT(ranks[0], HasSubstr("a\t1.459"));
  EXPECT_THAT(ranks[2], HasSubstr("c\t0.770"));
}

TEST_F(Examples, ADriverLearnsOfAnOutputInItsWayBeforeItsFirstJob) {
  dir.write("out/_SUCCESS", "");
  const Process::Ending ending = Process({program("pagerank"), dir.write("in", "no link\n"), out}).finish();
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("the output already exists"));
}

TEST_F(Examples, ASortOfMoreRunsThanFilesMayBeOpen) {
  const Lines lines = lines_of(Random(1).text(6'000'000, "abcdefghijklmnopqrstuvwxyz\n"));
  dir.write("in", join_lines(lines));
  const Process::Ending ending = Process({"sh", "-c", R"(ulimit -n 32 && exec "$@")", "sh", program("sort-lines"),
                                          "--memory=1M", "--threads=8", in, out})
                                     .finish();
  ASSERT_EQ(ending.status, 0) << ending.err;
  EXPECT_TRUE(read_output(out) == sorted(lines));
}

TEST_F(Examples, SortByTemperatureReadsItsOwnFilesBack) {
  const std::string records = weather("1950", "+00121") + weather("1949", "-00111");
  const Lines text = output_of("sort-by-temperature", {}, records);
  for (const char* format : {"-Dformat=seq", "-Dformat=map"}) {
    ASSERT_EQ(start("sort-by-temperature", {format, "--compress=gzip", "--workers=2"}, records).status, 0);
    Process({program("sort-by-temperature"), "-Dinput=seq", "--overwrite", out, dir / "back"}).finish();
    EXPECT_EQ(read_output(dir / "back"), text);
  }
  EXPECT_EQ(Process({program("mr"), "lookup", out, "--", "-11"}).finish().out, text.at(0) + "\n");
}

TEST_F(Examples, RunUnchangedOnWorkers) {
  const std::string sales = "m1,2,north\nm2,5,south\nm1,4,south\n";
  const std::string records = weather("1950", "-00111") + weather("1949", "+00124");
  const std::string orders = dir.write("orders", "10,1,250\n11,2,50\n12,9,999\n");
  const std::string customers = dir.write("customers", "1,Ann,north\n2,Bo,south\n");
  const std::vector<std::tuple<std::string, Lines, std::string>> runs{
      {"wordcount", {}, sales},
      {"sales-by-model", {"-Darea=south"}, sales},
      {"sales-by-area", {"-Dvariant=grouping-comparator"}, sales},
      {"max-temperature", {}, records},
      {"sort-by-temperature", {}, records},
      {"sessions", {}, "1,0,a\n1,5000,b\n2,7,c\n"},
      {"order-join", {customers}, read_file(orders)},
      {"top-customers", {customers}, read_file(orders)},
      {"pagerank", {"-Drounds=5", "--reducers=2"}, "a,b\nb,c\nc,a\na,c\n"}};
  for (auto [name, arguments, input] : runs) {
    const Lines expected = sorted(output_of(name, arguments, input));
    arguments.emplace_back("--workers=2");
    EXPECT_THAT(sorted(output_of(name, arguments, input)), AllOf(Not(IsEmpty()), expected)) << name;
  }
}

TEST_F(Examples, TheCountersFileCannotBeAnInput) {
  EXPECT_EQ(Process({program("wordcount"), "--counters", dir.write("in", "a"), in, out}).finish().status, 2);
  EXPECT_EQ(read_file(in), "a");
}

TEST_F(Examples, BadInputExitsWithOneAndNoOutput) {
  const Process::Ending ending = start("sales-by-model", {}, "m,1,a\nm,many,a\n");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("sales-by-model: /dev/stdin:2: column 2 holds \"many\""));
  EXPECT_THAT(names_in(dir.path()), IsEmpty());
}

TEST_F(Examples, WrongUsageExitsWithTwo) {
  for (const Lines& arguments : std::vector<Lines>{{"--nope"},
                                                   {"--threads", "0"},
                                                   {"--threads", "-1"},
                                                   {"--memory", "lots"},
                                                   {"--memory", "1K"},
                                                   {"--reducers", "0"},
                                                   {"-D", "area"},
                                                   {"-D", "csv.header=maybe"},
                                                   {"--scratch", in},
                                                   {"--counters", in + "/json"}}) {
    EXPECT_EQ(start("sales-by-model", arguments).status, 2) << arguments[0];
  }
  EXPECT_EQ(Process({program("wordcount"), in}).finish().status, 2);
  EXPECT_THAT(start("wordcount", {"--help"}).out, HasSubstr("Usage: wordcount [OPTIONS] INPUT... OUTPUT"));
  EXPECT_THAT(names_in(dir.path()), IsEmpty());
}

TEST_F(Examples, QuietPrintsNothing) {
  const Process::Ending ending = start("wordcount", {"--quiet"}, "a\n");
  EXPECT_EQ(ending.out + ending.err, "");
}

}  // namespace
}  // namespace mr::test
