// Each reader gives every record once, wherever its file is cut.
#include "fuzz/readers.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/filesystem/directory.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <mr/error.hpp>

#include "codecs/codec.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

const std::string kSequenceFixtures = MR_SOURCE_DIR "/tests/fixtures/seq/";

class Readers : public ::testing::Test {
 protected:
  void expect_at_every_cut(std::string_view reader, const std::string& content, const Lines& expected,
                           std::size_t step = 1) {
    const std::string path = dir.write("f", content);
    ASSERT_EQ(read_with(reader, path), expected) << content;
    for (std::uint64_t cut = 1; cut <= content.size(); cut += step)
      ASSERT_EQ(read_with(reader, path, {cut, cut + 1 + random.below(9)}), expected)
          << "cut at " << cut << " of " << content;
  }

  static std::string compressed(Compression codec, std::string_view plain) {
    std::string stored;
    detail::make_compressor(codec)->write(plain, true, stored);
    return stored;
  }

  TempDir dir;
  Random random{1};
};

TEST_F(Readers, CsvWithQuotedLineBreaks) {
  for (int file = 0; file < 60; ++file) {
    const std::string delimiter = random.pick({",", ";", "\t"});
    const std::string ending = random.pick({"\n", "\r\n", "\r"});
    std::string content = fmt::format("{0}{1}b{2}N{2}a{3}", random.pick({"", "\uFEFF"}),
                                      random.pick<std::string>({"", "Title" + ending}), delimiter, ending);
    Lines expected;
    const auto cell = [&](const std::string& text) {
      return '"' + boost::replace_all_copy(text, "\"", "\"\"") + random.pick({"\"", "\" "});
    };
    for (std::size_t row = 0, rows = random.below(8); row < rows; ++row) {
      const bool is_bare = random.below(3) == 0;
      const std::string a =
          is_bare ? "x" + random.text(random.below(3), "x\"") : random.text(random.below(6), "1\"\n\r" + delimiter);
      const std::string b = random.text(random.below(3), "\n\"" + delimiter);
      content += fmt::format("{0}{1}{2}{1}{3}{4}{5}", cell(b), delimiter, row, is_bare ? a : cell(a), ending,
                             random.pick<std::string>({"", "", ending}));
      expected.push_back(fmt::format("{}|{}|{}", a, row, b));
    }
    ASSERT_NO_FATAL_FAILURE(expect_at_every_cut("csv", content, expected));
  }
}

TEST_F(Readers, CsvWhoseQuotedCellHoldsRowsFarBeyondTheFirstLookBack) {
  std::string rows;
  while (rows.size() < 1'500'000) rows += "looks,1,real\n";
  const std::string path = dir.write("f", "a,1,b\n\"" + rows + "\",2,c\n" + rows);
  const Lines whole = read_with("csv", path);
  EXPECT_TRUE(whole.at(1) == rows + "|2|c");
  EXPECT_EQ(whole.size(), 2 + rows.size() / 13);
  EXPECT_TRUE(read_with("csv", path, {100, 1'400'000, rows.size() + 5, 2'900'000}) == whole);
}

TEST_F(Readers, JsonKeyValuesAndFixedLengths) {
  expect_at_every_cut("json",
                      R"({"a":"x\n","b":{"c":[1,2.5]}})"
                      "\r\n\n"
                      R"({"t":"2024-02-29 01:02+01:00","a":"\u00e9","z":0})",
                      {"x\n|1,2.5|", "é||2024-02-29T00:02:00Z"});
  expect_at_every_cut("key-values", "a b\t1\nalone\n\n\t-2", {"a b|1", "alone|", "|-2"});
  expect_at_every_cut("fixed", "abc\n\r\ndefghi", {"abc", "\n\r\n", "def", "ghi"});
  EXPECT_THROW(read_with("fixed", dir.write("f", "abcd")), Error);
}

TEST_F(Readers, ADelimiterThatOverlapsItself) {
  for (int file = 0; file < 100; ++file) {
    const std::string text = random.text(random.below(30), "aaabbc");
    Lines expected;
    for (std::size_t at = 0; at < text.size(); at += expected.back().size() + 3)
      expected.push_back(text.substr(at, text.find("aba", at) - at));
    ASSERT_NO_FATAL_FAILURE(expect_at_every_cut("delimited", random.pick({"", "\uFEFF"}) + text, expected));
  }
}

TEST_F(Readers, EveryCodecReadsAllStreamsAndNoticesATruncatedOne) {
  for (const char* name : {"gzip", "bzip2", "zstd", "lz4", "snappy", "deflate", "xz"}) {
    SCOPED_TRACE(name);
    const Compression codec = compression_named(name);
    const std::string first = compressed(codec, "one\ntw");
    expect_at_every_cut(name, first + compressed(codec, "") + compressed(codec, "o\nthree"), {"one", "two", "three"});
    for (std::size_t size = 0; size < first.size(); ++size)
      EXPECT_THROW(read_with(name, dir.write("f", first.substr(0, size))), Error) << size;
    const std::string large = random.text(1'000'000, "abcdefghijklmnopqrstuvwxyz\n");
    EXPECT_TRUE(read_with(name, dir.write("f", compressed(codec, large) + first), {700'001}) ==
                lines_of(large + "one\ntw\n"));
  }
}

TEST_F(Readers, EverySequenceFileThatHadoopWrote) {
  std::size_t files = 0;
  for (const auto& entry : boost::filesystem::directory_iterator(kSequenceFixtures)) {
    const std::string name = entry.path().filename().string();
    if (!name.ends_with(".seq")) continue;
    ++files;
    const std::string expected = read_file(kSequenceFixtures + name.substr(0, name.find('.')) + ".txt");
    const std::uint64_t size = read_file(entry.path().string()).size();
    const bool is_quick = size < 1000 || name == "text-int.none.seq" || name == "text-int.block-lz4.seq";
    for (std::uint64_t cut = 1; cut <= size; cut += is_quick ? 1 : size / 8)
      ASSERT_TRUE(join_lines(read_with("sequence", entry.path().string(), {cut})) == expected)
          << name << " cut at " << cut;
  }
  EXPECT_EQ(files, 38);
}

TEST_F(Readers, ADamagedLengthIsRefusedAndNeverAllocated) {
  for (const char* name : {"text-int.none.seq", "text-int.block-snappy.seq", "text-int.record-lz4.seq"}) {
    const std::string sound = read_file(kSequenceFixtures + name);
    std::size_t refusals = 0;
    for (std::size_t at = 0; at < 400; ++at) {
      try {
        read_with("sequence", dir.write("f", std::string(sound).replace(at, 5, "\x8C\x7F\xFF\xFF\xF0")));
      } catch (const Error&) {
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 100) << "only damage to a text or a number can pass: " << name;
  }
}

TEST_F(Readers, ARecordFileOfVersionOneAtEveryCutAndWithAnyDamage) {
  const std::string sound = read_file(MR_SOURCE_DIR "/tests/fixtures/records-1/part-m-00000");
  const Lines rows = lines_of(read_file(MR_SOURCE_DIR "/tests/fixtures/records-1.txt"));
  expect_at_every_cut("records", sound, rows);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string damaged = sound;
    damaged[at] ^= 1;
    EXPECT_THROW(read_with("records", dir.write("f", damaged), {1 + random.below(sound.size())}), Error) << at;
    EXPECT_THROW(read_with("records", dir.write("f", sound.substr(0, at)), {1 + random.below(sound.size())}), Error)
        << at;
  }
}

}  // namespace
}  // namespace mr::test
