#include <boost/multiprecision/cpp_int.hpp>
#include <gtest/gtest.h>
#include <mr/detail/exact_sum.hpp>
#include <mr/detail/parse.hpp>

#include <cmath>

#include "support/files.hpp"

namespace mr::test {
namespace {

using boost::multiprecision::cpp_int;

/// As mappers do, with a new partial at random places.
detail::ExactTotal total_of(const std::vector<double>& values, Random& random) {
  detail::ExactTotal total;
  detail::ExactSum sum;
  for (const double value : values) {
    if (random.below(20) != 0 && sum.add(value)) continue;
    total.add(std::exchange(sum, detail::ExactSum::of(value)));
  }
  total.add(sum);
  return total;
}

/// In units of the smallest double, and a little less.
cpp_int in_units(double value) {
  int exponent = 0;
  const cpp_int magnitude(static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53)));
  return (value < 0 ? -1 : 1) * cpp_int(magnitude << static_cast<unsigned>(exponent + 1074));
}

TEST(ExactSum, IsTheNearestDoubleInAnyOrderAndGrouping) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const int range = random.pick({1, 10, 60, 130, 2000});
    const int least = -1100 + static_cast<int>(random.below(static_cast<std::size_t>(2050 - range)));
    std::vector<double> values;
    cpp_int exact = 0;
    for (std::size_t count = 1 + random.skewed(300); count != 0; --count) {
      const auto mantissa = static_cast<double>(random.bits() >> random.pick({11, 11, 11, 40, 63}));
      const double fresh = std::ldexp(random.pick({mantissa, mantissa, -mantissa}),
                                      least + static_cast<int>(random.below(static_cast<std::size_t>(range))));
      exact += in_units(
          values.emplace_back(random.below(5) == 0 && !values.empty() ? -values[random.below(values.size())] : fresh));
    }
    const double sum = total_of(values, random).rounded();
    for (const double direction : {HUGE_VAL, -HUGE_VAL})
      ASSERT_TRUE(cpp_int(abs(in_units(sum) - exact)) <= cpp_int(abs(in_units(std::nextafter(sum, direction)) - exact)))
          << "seed " << seed;
    std::ranges::sort(values);
    ASSERT_EQ(total_of(values, random).rounded(), sum) << "seed " << seed;
  }
}

TEST(ExactSum, InfinitiesAndOverflow) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  Random random(1);
  EXPECT_EQ(total_of({1, HUGE_VAL, 1e300, HUGE_VAL}, random).rounded(), HUGE_VAL);
  EXPECT_EQ(total_of({-HUGE_VAL, 1}, random).rounded(), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(total_of({HUGE_VAL, 1, -HUGE_VAL}, random).rounded()));
  EXPECT_TRUE(std::isnan(total_of({1, std::nan(""), 2}, random).rounded()));
  EXPECT_EQ(total_of({kLargest, kLargest, -kLargest}, random).rounded(), kLargest);
  EXPECT_EQ(total_of({kLargest, kLargest}, random).rounded(), HUGE_VAL);
  EXPECT_EQ(total_of({kLargest, kLargest}, random).rounded(2), kLargest);
}

TEST(Doubles, AreParsedAsTheStandardLibraryDoes) {
  Random random(1);
  for (int i = 0; i < 300'000; ++i) {
    const std::string padded = random.pick({"", "", "-", "+"}) +
                               random.text(random.below(20), "0123456789012345678901234567890123456789...e-");
    std::string buffer = padded + std::string(detail::kPadding, random.pick({'.', '1', '-'}));
    const std::string_view text(buffer.data(), padded.size());
    double fast = 0;
    double plain = 0;
    const bool is_number = detail::parse_into<false>(text, plain);
    ASSERT_EQ(detail::parse_into<true>(text, fast), is_number) << text;
    ASSERT_TRUE(!is_number || std::bit_cast<std::uint64_t>(fast) == std::bit_cast<std::uint64_t>(plain)) << text;
  }
}

}  // namespace
}  // namespace mr::test
