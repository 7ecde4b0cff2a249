#include <boost/filesystem/operations.hpp>

#include <numeric>
#include <sstream>

#include "formats/hadoop/sequence_reader.hpp"
#include "formats/lone_task.hpp"
#include "support/nodes.hpp"

namespace mr::test {
namespace {

const std::string kHadoopFixtures = MR_SOURCE_DIR "/tests/fixtures/";
const std::string kHadoopRef = MR_SOURCE_DIR "/../shared/hadoop/hadoop-ref";
constexpr std::array kAllCodecs{Compression::none, Compression::gzip,   Compression::bzip2,  Compression::zstd,
                                Compression::lz4,  Compression::snappy, Compression::deflate};

using KeyCount = std::pair<std::string_view, int>;

struct Booking {
  std::string_view name;
  std::optional<double> price;
  Date day;
  std::optional<Timestamp> at;
};
const Lines kBookingNames{"name", "price", "day", "at"};

class Formats : public JobTest {
 protected:
  /// Runs a job whose output is `made`, in place of the last such.
  void make(const JobFunction& job) {
    Options own = options;
    own.paths.back() = made;
    own.overwrite = true;
    counters = Session(own).run(job).counters;
  }

  template <class Format>
  void make_entries(const std::string& input, Format format) {
    dir.write("in", input);
    make([&](Job& job) {
      job.read_key_values<std::string_view, int>(in)
          .group_by_key()
          .partition_by(hadoop_hash)
          .pairs()
          .write(made, format);
    });
  }

  static std::string tool(const Lines& arguments) {
    const Process::Ending ending = Process(Lines{program("mr")} + arguments).finish();
    return ending.out + ending.err;
  }

  /// Keys with up to 700 values each, in order.
  static std::string many_entries() {
    std::string text;
    for (int key = 100; key < 140; ++key) {
      for (int value = 0; value < (key % 8) * 100; ++value)
        text += std::to_string(key) + std::string(80, 'k') + "\t" + std::to_string(value) + "\n";
    }
    return text;
  }

  const std::string made = dir / "made";
};

TEST_F(Formats, CsvAndJsonGiveBackWhatTheyWereGiven) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  const Date day = year(2024) / 2 / 29;
  const std::vector<Booking> events{{" a,\"b\"\r\nc", 0.1, day, day + hours(23) + microseconds(5)},
                                    {"é\\\t", {}, Date(), {}},
                                    {"", -0x1p65, day, Timestamp(-seconds(1))}};
  options.threads = 1;
  options.settings = {{"text.verbatim", "true"}};
  const Lines expected = run([&](Job& job) { job.from(events).write_text(out); });

  make([&](Job& job) { job.from(events).write(made, CsvFormat{kBookingNames}); });
  EXPECT_THAT(read_file(made + "/part-m-00000"),
              HasSubstr("name,price,day,at\n\" a,\"\"b\"\"\r\nc\",0.1,2024-02-29,2024-02-29T23:00:00.000005Z\n"));
  EXPECT_EQ(run([&](Job& job) { job.read_csv<Booking>(made).write_text(out); }), expected);

  make([&](Job& job) { job.from(events).write(made, JsonFormat{kBookingNames}); });
  EXPECT_EQ(read_output(made).at(1), R"({"name":"é\\\t","price":null,"day":"1970-01-01","at":null})");
  EXPECT_EQ(run([&](Job& job) { job.read_json<Booking>(made, kBookingNames).write_text(out); }), expected);
}

TEST_F(Formats, AmbiguousDatesAndDecimalsNeedAnOption) {
  const auto copy = [&](Job& job) { job.read_csv<Booking>(in).write_text(out); };
  EXPECT_THAT(failure_of("a;2,5;2024-02-01;\n", copy), HasSubstr("-D csv.decimal=,"));
  EXPECT_THAT(failure_of("a;2;01.02.2024;\n", copy), HasSubstr("-D csv.date_order=dmy or mdy"));
  EXPECT_THAT(failure_of("a;2;2023-02-29;\n", copy), HasSubstr("which is not a date"));
  options.settings = {{"csv.decimal", ","}, {"csv.date_order", "dmy"}};
  EXPECT_THAT(run("a;2,5;01.02.2024;1/2/2024 9:30\n", copy), ElementsAre("a\t2.5\t2024-02-01\t2024-02-01T09:30:00Z"));
  EXPECT_THAT(failure_of("a;1.234;01.02.2024;\n", copy), HasSubstr("\"1.234\", which is not a number"));
}

TEST_F(Formats, JsonGivesTheWholeLine) {
  EXPECT_THAT(run("{\"a\": \"x\", \"b\": [1]}\n\n{ \"a\":\"y\"}\n",
                  [&](Job& job) {
                    job.read_json<std::pair<std::string_view, std::string_view>>(in, {kWholeLine, "a"}).write_text(out);
                  }),
              ElementsAre("{\"a\": \"x\", \"b\": [1]}\tx", "{ \"a\":\"y\"}\ty"));
}

struct LineLengths {
  using Row = std::size_t;
  static constexpr bool kSplittable = false;

  void read(FileSlice& file, auto& emit) const {
    while (const auto line = file.read_line()) emit(line->size());
  }
};

TEST_F(Formats, AFormatOfOnesOwnReadsLines) {
  EXPECT_THAT(run("ab\r\n\n" + std::string(700'000, 'x') + "\nend",
                  [&](Job& job) { job.read_format(in, LineLengths{}).write_text(out); }),
              ElementsAre("2", "0", "700000", "3"));
}

TEST_F(Formats, BadJsonIsNamed) {
  const auto copy = [&](Job& job) { job.read_json<KeyCount>(in, {"a", "/b/n"}).write_text(out); };
  EXPECT_THAT(failure_of("{\"a\":\"x\",\"b\":{\"n\":1}}\n\n{\"a\":\"x\",\"b\":{\"n\":1.5}}\n", copy),
              HasSubstr("in:3: the field \"/b/n\" holds \"1.5\""));
  EXPECT_THAT(failure_of("{}\n", copy),
              HasSubstr("\"a\" is missing.\nRead a field that may be missing or null as std::optional"));
  EXPECT_THAT(failure_of("{\n  \"a\": 1\n}\n", copy), HasSubstr("one whole object"));
}

TEST_F(Formats, AnotherEncodingIsNamedByTheUser) {
  const std::string utf16("\xFF\xFEg\0\xE9\0\n\0", 8);
  EXPECT_THAT(failure_of(utf16, copy_lines), HasSubstr("--encoding UTF-16"));
  EXPECT_THAT(failure_of(utf16.substr(2), copy_lines), HasSubstr("--encoding UTF-16LE"));
  options.encoding = "UTF-16";
  EXPECT_THAT(run(utf16, copy_lines), ElementsAre("gé"));
  EXPECT_THAT(failure_of(utf16 + "x", copy_lines), HasSubstr("not valid UTF-16"));
  EXPECT_THAT(run("\x80", [&](Job& job) { job.read_lines(Input(in).in_encoding("CP1252")).write_text(out); }),
              ElementsAre("€"));
}

TEST_F(Formats, LinesPerTaskAndWholeFiles) {
  dir.write("in/a", "1\r\n2\n3\n4\n5");
  dir.write("in/b.gz", gzip("6\n7\n8\n"));
  run([&](Job& job) { job.read_lines(Input(in).lines_per_task(2)).write_text(out); });
  EXPECT_EQ(read_parts(out), (std::vector<Lines>{{"1", "2"}, {"3", "4"}, {"5"}, {"6", "7"}, {"8"}}));
  options.split_size = 1;
  const auto size_of = [](std::string_view name, std::string_view content) {
    return std::pair{name.back(), content.size()};
  };
  EXPECT_THAT(run([&](Job& job) { job.read_format(in, WholeFiles{}).map(size_of).write_text(out); }),
              ElementsAre("a\t10", "z\t6"));
}

TEST_F(Formats, OneLargeCompressedFileIsSharedByTasks) {
  std::string text = Random(1).text(8'000'000, "abcdefghijklmnopqrstuvwxyz0123456789\n") + "\n";
  dir.write("in", text);
  options.threads = 1;
  options.compress = Compression::zstd;
  make(copy_lines);
  options = {.paths = {made, out}, .threads = 8, .quiet = true};
  EXPECT_TRUE(run(copy_lines) == lines_of(text));
  EXPECT_EQ(counters.get(Builtin::TOTAL_LAUNCHED_MAPS), 4);
}

TEST_F(Formats, EachFormatComesBackInEachCodec) {
  const std::string input = many_entries();
  const Lines expected = sorted(lines_of(input));
  const auto read_sequence = [&](Job& job) {
    job.read_sequence<std::string_view, int>(made).write(out, TextFormat{Compression::none});
  };
  options.split_size = 50'000;
  for (const Compression codec : kAllCodecs) {
    options.compress = codec;
    make_entries(input, TextFormat{});
    EXPECT_TRUE(sorted(lines_of(tool({"cat", made}))) == expected);
    make_entries(input, SequenceFormat{});
    EXPECT_TRUE(sorted(run(read_sequence)) == expected);
    make_entries(input,
                 MapFileFormat{{.compress_each_record = codec != Compression::bzip2, .value_class = Writable::vint}});
    EXPECT_TRUE(sorted(run(read_sequence)) == expected);
    make_entries(input, RecordFormat{});
    EXPECT_TRUE(sorted(run([&](Job& job) {
                  job.read_records<KeyCount>(made).write(out, TextFormat{Compression::none});
                })) == expected);
  }
}

TEST_F(Formats, AFileOfAnotherTypeIsRefused) {
  make_entries("a\t1\n", RecordFormat{});
  EXPECT_THAT(failure_of([&](Job& job) { job.read_records<std::pair<std::string, long>>(made).write_text(out); }),
              HasSubstr("rows of type \"(text,i32)\", and is read as \"(text,i64)\""));
  EXPECT_THAT(failure_of([&](Job& job) { job.read_sequence<int, int>(made).write_text(out); }),
              HasSubstr("no SequenceFile"));
  make_entries("a\t1\n", SequenceFormat{});
  EXPECT_THAT(failure_of([&](Job& job) { job.read_sequence<int, int>(made).write_text(out); }),
              HasSubstr("maps Text to IntWritable"));
  EXPECT_THAT(failure_of([&](Job& job) { job.read_lines(made).write_text(out); }), HasSubstr("`mr cat` prints it"));
}

TEST_F(Formats, RecordFilesKeepTheirBytesAndPrintWithoutTheirType) {
  using Rich = std::tuple<KeyCount, std::optional<Date>, std::vector<double>, std::map<char, bool>,
                          std::variant<Timestamp, std::string>, std::array<Descending<short>, 2>, std::string>;
  const std::vector<Rich> rows{{{"a", -1},
                                Date(),
                                {0.5, 2},
                                {{'x', true}, {'y', false}},
                                Timestamp(std::chrono::microseconds(-1)),
                                {{{1}, {2}}},
                                "end"},
                               {{"", 2}, {}, {}, {}, "text", {}, ""}};
  options.threads = 1;
  make([&](Job& job) { job.from(rows).write(made, RecordFormat{}); });
  const Lines expected = run([&](Job& job) { job.from(rows).write_text(out); });
  const std::string stored = MR_SOURCE_DIR "/tests/fixtures/records-1";
  EXPECT_EQ(lines_of(tool({"cat", made})), expected);
  EXPECT_EQ(run([&](Job& job) { job.read_records<Rich>(stored).write_text(out); }), expected);
}

TEST_F(Formats, MapSideJoinsReadThemAll) {
  options.reducers = 3;
  const std::string input = "a\t1\nb\t2\nc\t3\nd\t4\n";
  dir.write("in", input);
  make([&](Job& job) {
    job.read_key_values<std::string_view, int>(in).reduce_by_key(std::plus{}).write(made, RecordFormat{});
  });
  EXPECT_THAT(tool({"cat", "--info", made}),
              HasSubstr("part 2 of 3, partitioned by the hash of the key, sorted by key"));
  run([&](Job& job) {
    job.read_records<KeyCount>(made).group_by_key().count().write(dir / "maps", MapFileFormat{}),
        job.from({1}).write_text(out);
  });
  const auto join = [&](Job& job) {
    job.merge(inner(sorted_record_parts<std::string_view, int>(made),
                    sorted_sequence_parts<std::string_view, long>(dir / "maps")))
        .write_text(out);
  };
  EXPECT_THAT(sorted(run(join)), ElementsAre("a\t1\t1", "b\t2\t1", "c\t3\t1", "d\t4\t1"));
}

TEST_F(Formats, ALookupFindsAllRecordsOfAKeyAcrossIndexEntriesAndParts) {
  options.reducers = 3;
  for (const bool is_sorted_across_parts : {false, true}) {
    options.compress = is_sorted_across_parts ? Compression::none : Compression::lz4;
    make_entries(many_entries(), MapFileFormat{});
    if (is_sorted_across_parts)
      make([&](Job& job) { job.read_key_values<std::string_view, int>(in).sort().write(made, MapFileFormat{}); });
    const MapFiles<std::string, int> files(made);
    for (int number = 99; number <= 140; ++number) {
      const std::string key = std::to_string(number) + std::string(80, 'k');
      std::vector<int> expected(number < 100 || number == 140 ? 0 : static_cast<std::size_t>(number % 8 * 100));
      std::iota(expected.begin(), expected.end(), 0);
      ASSERT_EQ(files.all(key), expected) << number;
      ASSERT_EQ(files.first(key), expected.empty() ? std::nullopt : std::optional(0));
    }
  }
  EXPECT_EQ(lines_of(tool({"lookup", "--all", made, "103" + std::string(80, 'k')})).size(), 700);
  EXPECT_THAT(tool({"lookup", made, "absent"}), HasSubstr("there is no key"));
  EXPECT_THAT(failure_of("b\t1\na\t1\n", [&](Job& job) { job.read_key_values(in).write(out, MapFileFormat{}); }),
              HasSubstr("ascending order"));
}

TEST_F(Formats, HadoopsOwnSplitsMapFilesAndPartitions) {
  detail::LoneTask task;
  std::istringstream splits(read_file(kHadoopFixtures + "seq/splits.tsv"));
  splits.ignore(100, '\n');
  std::string name;
  for (std::uint64_t start = 0, length = 0, first = 0, records = 0;
       splits >> name >> start >> length >> first >> records;) {
    const detail::Split split{{detail::file_at((kHadoopFixtures + "seq/").append(name)), start, start + length}};
    detail::SequenceReader reader(split, task, task.pulse, std::nullopt);
    while (const std::size_t count = reader.next_batch().size()) records -= count;
    EXPECT_EQ(records, 0) << name << " from " << start;
  }
  ASSERT_TRUE(splits.eof());

  const MapFiles<std::string, int> searched(kHadoopFixtures + "mapfile");
  const MapFiles<std::string, int> direct(kHadoopFixtures + "mapfile", hadoop_hash);
  for (const std::string& line : lines_of(read_file(kHadoopFixtures + "mapfile-data.tsv"))) {
    const std::string key = line.substr(2, line.rfind('\t') - 2);
    ASSERT_THAT(searched.all(key), ElementsAre(std::stoi(line.substr(line.rfind('\t')))));
    ASSERT_EQ(direct.first(key), searched.first(key));
  }

  const auto points = SplitPoints<std::string>::load_partition_list(kHadoopFixtures + "partition/_partition.lst");
  points.save_partition_list(dir / "_partition.lst");
  EXPECT_EQ(tool({"cat", dir / "_partition.lst"}), "do\t(null)\nlu\t(null)\npevuli\t(null)\nvapageka\t(null)\n");
}

TEST_F(Formats, RealHadoopReadsThem) {
  if (!boost::filesystem::exists(kHadoopRef)) GTEST_SKIP() << "no Hadoop in " << kHadoopRef;
  const std::string input = many_entries();
  options.reducers = 1;
  for (const Compression codec : kAllCodecs) {
    for (const bool each_record : {false, true}) {
      // Hadoop's zstd needs its native library.
      if (codec == Compression::zstd || (codec == Compression::none && each_record)) continue;
      const std::string entries = each_record ? input.substr(0, input.find('\n', 150'000) + 1) : input;
      make_entries(entries, SequenceFormat{codec, each_record});
      EXPECT_TRUE(Process({kHadoopRef, "seq-cat", made + "/part-r-00000"}).finish().out == entries)
          << static_cast<int>(codec) << each_record;
    }
  }
  options.reducers = 3;
  for (const Compression codec : {Compression::none, Compression::snappy}) {
    make_entries(input + "é\t5\nzz\t6\n", MapFileFormat{{codec}});
    for (const char* entry : {"é\t5\n", "zz\t6\n"})
      EXPECT_EQ(Process({kHadoopRef, "map-get", made, std::string(entry, std::strchr(entry, '\t'))}).finish().out,
                entry);
  }
  SplitPoints<std::string>{"b", "d"}.save_partition_list(dir / "cuts");
  EXPECT_EQ(Process({kHadoopRef, "partition", "total", dir / "cuts"}).feed("a\nb\nz\n").finish().out,
            "0\ta\n1\tb\n2\tz\n");
}

TEST_F(Formats, ThousandsOfFoldersAndNoWayOut) {
  std::string input = "../up\t0\n..\t0\n\t0\n_SUCCESS\t0\n";
  for (int i = 0; i < 3000; ++i) input += "k\t" + std::to_string(i % 1500) + "\n";
  dir.write("in", input);
  for (int overwritten = 0; overwritten < 2; ++overwritten) {
    make([&](Job& job) {
      job.read_key_values<std::string_view, int>(in).write(
          made, TextFormat{}, [](std::string_view key, int n) { return Folder(key) / Folder("n", n); });
    });
  }
  EXPECT_THAT(names_in(made), ElementsAre("%", "%2E.", "%2E.%2Fup", "%5FSUCCESS", "_SUCCESS", "k"));
  EXPECT_EQ(names_in(made + "/k").size(), 1500);
  EXPECT_EQ(tool({"cat", made + "/k/n=1499"}), "k\t1499\nk\t1499\n");
  EXPECT_EQ(sorted(lines_of(tool({"cat", made}))), sorted(lines_of(input)));
}

TEST_F(Formats, AFolderKeepsItsOrderWhetherOrNotItsFileFitsInMemory) {
  std::string input;
  std::map<std::string, std::string> expected;
  for (int i = 0; i < 5000; ++i) {
    const std::string line = std::to_string(i / 100) + "\t" + std::to_string(i * i % 37) + "\n";
    input += line;
    expected[std::to_string(i * i % 37)] += line;
  }
  dir.write("in", input);
  options.split_size = 20'000;
  const auto check = [&](auto format) {
    // All files open, some, and one.
    for (const std::uint64_t memory : {4U << 28, 16U << 20, 8U << 20}) {
      options.memory = memory;
      options.shape.tiny_buffers = memory == 8U << 20;
      make([&](Job& job) {
        job.read_key_values<int, int>(in).write(made, format, [](int /*key*/, int n) { return n; });
      });
      EXPECT_EQ(counters.get(Builtin::SPILLED_RECORDS) == 0, memory == 4U << 28) << format.kName << " in " << memory;
      EXPECT_EQ(names_in(made).size(), expected.size() + 1);
      for (const auto& [folder, lines] : expected) EXPECT_EQ(tool({"cat", made + "/" + folder}), lines) << folder;
    }
  };
  check(TextFormat{Compression::gzip});
  check(MapFileFormat{});
}

TEST_F(Formats, LookupsFromManyTasksInAnyOrderAndMorePartsThanStayOpen) {
  std::string input;
  for (int key = 0; key < 40'000; key += 2) input += std::to_string(key) + "\t" + std::to_string(key / 2) + "\n";
  dir.write("in", input);
  options.split_size = 20'000;
  for (const std::size_t parts : {2U, 100U}) {
    make([&](Job& job) { job.read_key_values<int, int>(in).sort({parts}).write(made, MapFileFormat{}); });
    const Lines wrong = run([&](Job& job) {
      job.read_key_values<int, int>(in)
          .filter([](int /*key*/, int half) { return half % 40 == 0; })
          .filter([files = MapFiles<int, int>(made)](int /*key*/, int half) {
            const int key = (half * 7919 + half / 40) % 40'100;
            return files.first(key) != (key % 2 == 0 && key < 40'000 ? std::optional(key / 2) : std::nullopt);
          })
          .write_text(out);
    });
    EXPECT_THAT(wrong, IsEmpty());
    EXPECT_EQ(counters.get(Builtin::MAP_INPUT_RECORDS), 20'000);
  }
}

TEST_F(Formats, BadRecordsAreSkippedOnlyUpToTheLimitAndListed) {
  const auto sum = [&](Job& job) {
    job.read_csv<KeyCount>(in)
        .filter([](std::string_view /*key*/, int n) { return n >= 0 ? true : throw BadRecord("negative"); })
        .reduce_by_key(std::plus{})
        .write_text(out);
  };
  const std::string input = "a,1\n\"b\nc\",x\na,-1\na,2,3\na,4\n";
  options.shape.fail_first_attempts = true;
  for (options.split_size = 1; options.split_size < 40U; *options.split_size += 6) {
    options.max_bad_records = 2;
    EXPECT_THAT(failure_of(input, sum), HasSubstr("than --max-bad-records 2"));
    options.max_bad_records = 3;
    EXPECT_THAT(run(sum), ElementsAre("a\t5"));
    EXPECT_EQ(counters.get(Builtin::MAP_SKIPPED_RECORDS), 3);
    EXPECT_THAT(sorted(lines_of(tool({"cat", out + "/_rejects"}))),
                ElementsAre(AllOf(HasSubstr("in:2\tcolumn 2 holds \"x\""), ::testing::EndsWith("\t\"b\\nc\",x")),
                            in + ":4\tnegative\ta,-1", HasSubstr("in:5\tthe row \"a,2,3\" has 3 fields")));
  }
}

TEST_F(Formats, WhatFailsAfterTheMapperIsNeverSkipped) {
  options.max_bad_records = 1000;
  const auto fold = [&](Job& job) {
    job.read_csv<KeyCount>(in)
        .reduce_by_key([](int /*a*/, int /*b*/) -> int { throw BadRecord("fold"); })
        .write_text(out);
  };
  EXPECT_THAT(failure_of(join_lines(Lines(600, "a,1")), fold), HasSubstr("fold"));
  EXPECT_THAT(failure_of("a,1\n\"b,2\nc,3\n\"d\",4\n", fold), HasSubstr("in:2: column 1"));
}

}  // namespace
}  // namespace mr::test
