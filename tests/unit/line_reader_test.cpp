#include "formats/line_reader.hpp"

#include <gtest/gtest.h>

#include "memory/memory_pool.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

/// The offset, the "file:line" and the text of each line.
using Placed = std::vector<std::tuple<std::uint64_t, std::string, std::string>>;

/// Hadoop's rules for a whole file.
Placed model(const std::string& name, const std::string& content) {
  Placed lines;
  for (std::size_t at = content.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < content.size();) {
    const std::size_t end = std::min(content.find_first_of("\r\n", at), content.size());
    lines.emplace_back(lines.empty() ? 0 : at, name + ":" + std::to_string(lines.size() + 1),
                       content.substr(at, end - at));
    at = end + (content.substr(end, 2) == "\r\n" ? 2 : 1);
  }
  return lines;
}

class LineReaderTest : public ::testing::Test, TaskMemory {
 protected:
  Placed read(const Split& split) {
    Placed lines;
    LineReader reader(split, *this, pulse_);

    for (auto batch = reader.next_batch(); !batch.empty(); batch = reader.next_batch()) {
      for (std::size_t row = 0; row < batch.size(); ++row)
        lines.emplace_back(reader.offset(row), reader.place(row), batch[row]);
    }
    return lines;
  }

  /// Reads the file as the segments that `cuts` separate.
  Placed read(const InputFile& file, const std::vector<std::uint64_t>& cuts) {
    Split segments{{file}};
    for (const std::uint64_t cut : cuts) {
      segments.back().end = cut;
      segments.push_back({file, cut});
    }
    return read(segments);
  }

  InputFile file_of(const std::string& content) { return list_input({dir_.write("f", content)})[0]; }

 private:
  Buffer allocate(std::size_t size) override { return pool_.allocate(size); }
  [[nodiscard]] const MemoryLimits& limits() const override { return limits_; }
  void admit_record(std::size_t /*size*/) override {}

  TempDir dir_;
  MemoryLimits limits_{64 << 20, 1};
  MemoryPool pool_{limits_.budget};
  Pulse pulse_;
};

TEST_F(LineReaderTest, EveryLineIsReadOnceAtEverySplitOffset) {
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    const std::string content = random.pick({"", "\xEF\xBB\xBF"}) + random.text(random.below(20), "ab\r\n");
    const InputFile file = file_of(content);
    const Placed expected = model(file.name, content);
    ASSERT_EQ(read(file, {}), expected);
    for (std::uint64_t first = 1; first <= content.size(); ++first) {
      ASSERT_EQ(read(file, {first}), expected) << "cut at " << first;
      for (std::uint64_t second = first + 1; second <= content.size(); ++second) {
        ASSERT_EQ(read(file, {first, second}), expected) << "cuts at " << first << " and " << second;
      }
    }
  }
}

TEST_F(LineReaderTest, ALineThatBeginsOnACutBelongsToTheEarlierSplit) {
  const InputFile file = file_of("ab\ncd\nef\n");
  const Split later{{file, 3}};
  EXPECT_EQ(read(later), (Placed{{6, file.name + ":3", "ef"}}));
}

TEST_F(LineReaderTest, LineEndsMayFallOnAnyBufferBoundary) {
  for (const std::size_t boundary : {PieceReader::kPieceBytes, std::size_t{256} << 10, std::size_t{512} << 10}) {
    for (std::size_t size = boundary - 4; size <= boundary + 2; ++size) {
      for (const char* ending : {"", "\n", "\r", "\r\nb", "\rb", "\n\nb\r\n"}) {
        const std::string content = std::string(size, 'a') + ending;
        const InputFile file = file_of(content);
        ASSERT_TRUE(read(file, {}) == model(file.name, content)) << size;
        ASSERT_TRUE(read(file, {1, size}) == model(file.name, content)) << size;
      }
    }
  }
}

TEST_F(LineReaderTest, LongAndShortLinesMix) {
  Random random(2);
  for (int i = 0; i < 5; ++i) {
    std::string content;
    while (content.size() < 1'000'000)
      content += std::string(random.skewed(400'000), 'a') + random.pick({"\n", "\r", "\r\n"});
    const InputFile file = file_of(content);
    ASSERT_TRUE(read(file, {1 + random.below(500'000), 500'001 + random.below(499'999)}) == model(file.name, content));
  }
}

}  // namespace
}  // namespace mr::test
