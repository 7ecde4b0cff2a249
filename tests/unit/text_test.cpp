#include <gtest/gtest.h>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/text.hpp>

#include <sstream>

#include "formats/scan.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

TEST(Words, AreWhatAStreamExtracts) {
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    std::string text;
    while (random.below(6) != 0)
      text += random.text(random.skewed(200), "ab\xC3\x08\x0E!") + random.text(random.skewed(70), " \t\n\v\f\r");
    std::istringstream stream(text);
    const Lines expected{std::istream_iterator<std::string>(stream), {}};
    Lines found;
    for (const std::string_view word : words(text)) found.emplace_back(word);
    ASSERT_EQ(found, expected) << text;
  }
}

template <class T>
void expect_both_parsers_agree(const std::string& text) {
  const std::string padded = text + std::string(detail::kPadding, '7');
  T fast = 0;
  T plain = 0;
  const bool ok = detail::parse_into<true>({padded.data(), text.size()}, fast);
  ASSERT_EQ(ok, detail::parse_into<false>(text, plain)) << text;
  ASSERT_TRUE(!ok || fast == plain) << text;
}

TEST(Parse, TheFastPathForIntegersAgreesWithTheLibrary) {
  Random random(2);
  for (int i = 0; i < 20000; ++i) {
    std::string text = random.pick({"", "", "-", "+"}) + random.text(random.below(22), "00123456789");
    if (!text.empty() && random.below(3) == 0) text[random.below(text.size())] = static_cast<char>(random.bits());
    expect_both_parsers_agree<std::int64_t>(text);
    expect_both_parsers_agree<std::uint64_t>(text);
    expect_both_parsers_agree<std::int16_t>(text);
  }
}

TEST(Format, IntegersPrintAsTheLibraryPrintsThem) {
  const auto printed = [](auto value) {
    std::array<char, detail::kLongestNumber> room{};
    return std::string(room.data(), detail::write_integer(room.data(), value));
  };
  for (int n = -10'001; n <= 110'000; ++n) ASSERT_EQ(printed(n), std::to_string(n));
  for (std::uint64_t power = 1; power < 10'000'000'000'000'000'000U; power *= 10) {
    for (const std::uint64_t n : {power - 1, power, power + 1}) ASSERT_EQ(printed(n), std::to_string(n));
  }
  Random random(4);
  for (int i = 0; i < 100'000; ++i) {
    const auto n = static_cast<std::int64_t>(random.bits()) >> random.below(64);
    ASSERT_EQ(printed(n), std::to_string(n));
  }
  EXPECT_EQ(printed(std::numeric_limits<std::int64_t>::min()), "-9223372036854775808");
}

TEST(Parse, TakesAllOfTheTextOrThrows) {
  EXPECT_EQ(parse<int>("+0022"), 22);
  EXPECT_EQ(parse<double>("-1.5e3"), -1500);
  EXPECT_TRUE(parse<bool>("TRUE"));
  EXPECT_THROW(parse<int>("12x"), Error);
  EXPECT_THROW(parse<int>("+-1"), Error);
  EXPECT_THROW(parse<std::int8_t>("128"), Error);
}

std::vector<std::uint32_t> offsets_of(std::string_view wanted, std::string_view text) {
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (wanted.find(text[at]) != std::string_view::npos) offsets.push_back(at);
  }
  return offsets;
}

TEST(Scanner, EveryInstructionSetFindsTheSame) {
  Random random(3);
  for (const detail::Scanner& scanner : detail::supported_scanners()) {
    for (int i = 0; i < 300; ++i) {
      const std::string padded =
          random.text(random.below(300) + detail::kPadding, "\n\r\";,\t \v\x8A" + random.text(random.skewed(99), "ax"));
      const std::string_view text(padded.data(), padded.size() - detail::kPadding);
      std::vector<std::uint32_t> room(text.size() + detail::kScanSlack);
      const auto first = [&](std::size_t count) { return std::vector(room.data(), room.data() + count); };
      ASSERT_EQ(first(scanner.line_ends(text, room.data())), offsets_of("\n\r", text));
      ASSERT_EQ(first(scanner.csv_marks(text, ';', '"', room.data())), offsets_of("\n\r\";", text));
      std::uint64_t spaces = 0;
      for (const std::uint32_t at : offsets_of(" \t\n\v\f\r", padded.substr(0, 64))) spaces |= std::uint64_t{1} << at;
      ASSERT_EQ(scanner.spaces(padded.data()), spaces);
    }
  }
}

}  // namespace
}  // namespace mr::test
