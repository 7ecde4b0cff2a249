// What a text job does with files that are no text.
#include "support/jobs.hpp"
#include "support/process.hpp"

namespace mr::test {
namespace {

class Content : public JobTest {
 protected:
  /// What a shell command prints in the test's directory.
  std::string made_by(const std::string& command) {
    const Process::Ending ending = Process({"/bin/sh", "-c", "cd \"$0\" && " + command, dir.path()}).finish();
    EXPECT_EQ(ending.status, 0) << command << ": " << ending.err;
    return ending.out;
  }
};

TEST_F(Content, ACompressedStreamIsReadUnderAnyNameAndFromAPipe) {
  const std::string text = Random(1).text(20'000, "abcdefgh\n") + "\n";
  dir.write("text", text);
  options.split_size = 1000;
  for (const char* command :
       {"gzip", "bzip2 -1", "pzstd -q -c", "zstd --long=31", "xz", "lz4",
        "python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))'"}) {
    SCOPED_TRACE(command);
    const std::string stored = made_by(std::string("cat text | ") + command);
    EXPECT_TRUE(run(stored, copy_lines) == lines_of(text));
    EXPECT_TRUE(run([&](Job& job) { job.read_lines(Input(in).lines_per_task(500)).write_text(out); }) ==
                lines_of(text));
    EXPECT_TRUE(run([&](Job& job) { job.read_lines(dir.write("wrong.gz", stored)).write_text(out); }) ==
                lines_of(text));
    ASSERT_EQ(Process({program("sort-lines"), "--overwrite", "/dev/stdin", out}).feed(stored).finish().status, 0);
    EXPECT_TRUE(read_output(out) == sorted(lines_of(text)));
  }
  options.paths.front() = dir.write("named.xz", made_by("echo red | xz; printf '\\0\\0\\0\\0'; echo blue | xz"));
  EXPECT_THAT(run(copy_lines), ElementsAre("red", "blue"));
}

TEST_F(Content, ALongWindowCountsInTheBudget) {
  dir.write("in", made_by("seq 5000000 | zstd -1 --long=31"));
  const auto count = [&](Job& job) {
    job.read_lines(in).filter([](std::string_view line) { return line == "5000000"; }).write_text(out);
  };
  options.memory = 32 << 20;
  EXPECT_THAT(failure_of(count), HasSubstr("needs a window of over 16 MiB"));
  options.memory = 128 << 20;
  EXPECT_THAT(run(count), ElementsAre("5000000"));
}

TEST_F(Content, OtherFormatsAreRefusedByName) {
  using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
  dir.write("text", "red\n");
  for (const auto& [content, name] :
       std::map<std::string, std::string>{{made_by("tar cf - text"), "a tar archive"},
                                          {made_by("tar czf - text"), "a tar archive"},
                                          {made_by("zip -q - text"), "a zip archive"},
                                          {made_by("gzip <text | xz"), "compressed twice"},
                                          {made_by("xz --format=lzma <text"), "lzma data"},
                                          {"PAR1\x15\x04\x15\x10\x15\x14L\x15\x02\x15\0"s, "a Parquet file"},
                                          {"Obj\x01\x04\x16"
                                           "avro.schema",
                                           "an Avro file"},
                                          {"\0\0\0\4\0\0\0\6\4\14red\n"s, "lz4 or snappy"}})
    EXPECT_THAT(failure_of(content, copy_lines), HasSubstr(name));
  for (const char* text : {"PAR1,5", "ORCHID", "x^2 + y^2", "x\1y", "BZh9", "07070,Rutherford", "Obj\1b"})
    EXPECT_THAT(run(text, copy_lines), ElementsAre(text));
}

TEST_F(Content, ARegexMatchesBytesThatAreNoUtf8) {
  const auto matches_of = [&](const char* pattern) {
    return run("\xE9\xE9 name=M\xFCller \xC3 name=Zoë\xFF\n",
               [&](Job& job) { job.read_lines(in).flat_map(RegexMatches(pattern)).keys().write_text(out); });
  };
  EXPECT_THAT(matches_of("name=\\S+"), ElementsAre("name=M\xFCller", "name=Zoë\xFF"));
  EXPECT_THAT(matches_of(".[üë]."), ElementsAre("M\xFCl", "oë\xFF"));
}

}  // namespace
}  // namespace mr::test
