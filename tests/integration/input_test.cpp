#include <sys/stat.h>

#include <fstream>
#include <future>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

class InputTest : public JobTest {
 protected:
  InputTest() {
    for (const char* name : {"d/b1", "d/a1", "d/c2", "d/_logs/x", "d/.a1.crc", "d/_SUCCESS", "e/f/g", "odd[1],x"})
      dir.write(name, name);
  }

  /// Reads `pattern`, in which each '@' stands for the test's directory.
  void reading(std::string_view pattern) {
    options.paths = {"", out};
    for (const char c : pattern) options.paths[0] += c == '@' ? dir / "" : std::string(1, c);
  }
  Lines read(std::string_view pattern) { return reading(pattern), run(copy_lines); }
  std::string refusal(std::string_view pattern) { return reading(pattern), failure_of(copy_lines); }
};

TEST_F(InputTest, DirectoriesGlobsAndListsGiveTheirVisibleFilesInOrder) {
  EXPECT_THAT(read("@d"), ElementsAre("d/a1", "d/b1", "d/c2"));
  EXPECT_THAT(read("@d/"), ElementsAre("d/a1", "d/b1", "d/c2"));
  EXPECT_THAT(read("@d/*"), ElementsAre("d/a1", "d/b1", "d/c2"));
  EXPECT_THAT(read("@d/[^a]?"), ElementsAre("d/b1", "d/c2"));
  EXPECT_THAT(read("@d/{c,a}*,@e/*"), ElementsAre("d/a1", "d/c2", "e/f/g"));
  EXPECT_THAT(read("@d/b1,@d/a1,@d/b1"), ElementsAre("d/b1", "d/a1", "d/b1"));
  EXPECT_THAT(read("@d/_logs/x"), ElementsAre("d/_logs/x"));
  EXPECT_THAT(read("@odd[1],x"), ElementsAre("odd[1],x"));
}

TEST_F(InputTest, APathThatGivesNothingFailsTheJob) {
  EXPECT_THAT(refusal("@d,@absent"), HasSubstr("absent: cannot read the input: No such file"));
  EXPECT_THAT(refusal("@d/z*"), HasSubstr("d/z*: no input matches"));
  EXPECT_THAT(refusal("@d/_SUCCESS"), HasSubstr("hidden"));
  EXPECT_THAT(refusal("@e"), HasSubstr("e/f: the input holds a directory"));
  EXPECT_THAT(refusal("@d,"), HasSubstr("empty path"));
}

TEST_F(InputTest, EmptyInputIsASuccessfulJob) {
  dir.write("empty/_SUCCESS", "");
  dir.write("zero", "");
  dir.write("zero.gz", gzip(""));
  for (const char* pattern : {"@empty", "@zero", "@zero.gz"}) {
    reading(pattern);
    for (const auto job : {copy_lines, count_words, sort_lines}) {
      EXPECT_THAT(run(job), IsEmpty());
      EXPECT_EQ(read_parts(out).size(), 1);
    }
  }
}

TEST_F(InputTest, AllGzipMembersAreRead) {
  const std::string large = Random(1).text(2'000'000, "abcdefgh\n") + "\n";
  std::string members = gzip("a\nb") + gzip("") + gzip("c\n") + gzip(large);
  std::string content = "a\nbc\n" + large;
  // So many that some header straddles any buffer.
  const std::string small = gzip("small\n");
  for (int i = 0; i < 30'000; ++i) members += small, content += "small\n";
  dir.write("x.gz", members + std::string(100, '\0'));
  EXPECT_TRUE(read("@x.gz") == lines_of(content));
  EXPECT_EQ(counters.get(Builtin::BYTES_READ), members.size() + 100);
}

TEST_F(InputTest, AGzipFileCutAnywhereOrDamagedFailsTheJob) {
  const std::string whole = gzip("some\nlines\n");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    dir.write("x.gz", whole.substr(0, size));
    EXPECT_THAT(refusal("@x.gz"), AllOf(HasSubstr("x.gz:"), HasSubstr("truncated"))) << size;
  }
  dir.write("x.gz", std::string(whole).replace(whole.size() - 6, 1, "?"));
  EXPECT_THAT(refusal("@x.gz"), HasSubstr("damaged"));
  dir.write("x.gz", whole + "more");
  EXPECT_THAT(refusal("@x.gz"), HasSubstr("other data follows"));
}

TEST_F(InputTest, BytesThatAreNotWhatTheNameSaysAreRefused) {
  dir.write("plain.gz", "text\n");
  dir.write("wide", std::string("\xFF\xFEx\0\n\0", 6));
  EXPECT_THAT(refusal("@plain.gz"), HasSubstr("is not gzip"));
  EXPECT_THAT(refusal("@wide"), HasSubstr("wide:1: the file is UTF-16"));
}

TEST_F(InputTest, APipeThatIsNamedTwiceIsReadTwice) {
  ASSERT_EQ(mkfifo(in.c_str(), 0600), 0);
  const auto writer = std::async([this] { std::ofstream(in) << "a\nb\n"; });
  EXPECT_THAT(read("@in,@in"), ElementsAre("a", "b", "a", "b"));
}

TEST_F(InputTest, AFileThatChangesUnderTheJobFailsIt) {
  const std::string message = failure_of("a\n", [this](Job& job) {
    job.read_lines(in)
        .filter(
            [this](std::string_view line) { return line != "a" || (std::ofstream(in, std::ios::app) << "b\n").good(); })
        .write_text(out);
  });
  EXPECT_THAT(message, HasSubstr("in: the file changed"));
}

TEST_F(InputTest, ARecordFileIsNoTextEvenIfItsLineEndsWereConverted) {
  for (const char* start : {"\x89MRREC\r\nabc", "\x89MRREC\nabc"})
    EXPECT_THAT(failure_of(start, copy_lines), HasSubstr("this is a record file"));
}

}  // namespace
}  // namespace mr::test
