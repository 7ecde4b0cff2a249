#include <mr/detail/exact_sum.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace mr::detail {
namespace {

enum NotFinite { kPlusInfinity = 1, kMinusInfinity = 2, kNotANumber = kPlusInfinity | kMinusInfinity };

/// A mantissa of 1 at this scale is 1.0.
constexpr int kScaleOfOne = 1075;
constexpr int kDigitBits = 64;

std::uint64_t low_digit(WideSum number) { return static_cast<std::uint64_t>(number); }

/// A sum that is not zero, as an odd number, and the scales of its lowest bit and of the one above its highest.
struct SignificantBits {
  explicit SignificantBits(const ExactSum& sum) : odd(sum.mantissa()) {
    const int zeros =
        low_digit(odd) != 0 ? std::countr_zero(low_digit(odd)) : kDigitBits + std::countr_zero(low_digit(odd >> 64));
    odd >>= zeros;
    const WideSum size = odd < 0 ? -odd : odd;
    lowest = static_cast<int>(sum.scale()) + zeros;
    end = lowest + (size >> 64 != 0 ? 2 * kDigitBits - std::countl_zero(low_digit(size >> 64))
                                    : kDigitBits - std::countl_zero(low_digit(size)));
  }

  [[nodiscard]] WideSum at(int scale) const { return odd << (lowest - scale); }

  WideSum odd;
  int lowest;
  int end;
};

void add_to_digits(std::vector<WideSum>& digits, const ExactSum& sum) {
  // For the highest scale, a mantissa above it, and the carries of 2^64 sums.
  constexpr std::size_t kDigits = 40;
  digits.resize(kDigits);
  const unsigned shift = sum.scale() % kDigitBits;
  auto digit = digits.begin() + sum.scale() / kDigitBits;
  for (const WideSum part : {WideSum{low_digit(sum.mantissa())} << shift, sum.mantissa() >> 64 << shift}) {
    *digit++ += low_digit(part);
    *digit += part >> 64;
  }
}

/// Leaves each digit but the last from 0 to 2^64 - 1.
void carry(std::vector<WideSum>& digits) {
  for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += digits[i] >> 64;
    digits[i] = low_digit(digits[i]);
  }
}

double scaled(double mantissa, int scale, std::uint64_t divisor) {
  return std::ldexp(mantissa / static_cast<double>(divisor), scale - kScaleOfOne);
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): a normal value fits the scale that was chosen for it
bool ExactSum::add_with_new_scale(double value) {
  if (!std::isfinite(value))
    return merge(from_parts(std::isnan(value) ? kNotANumber : value > 0 ? kPlusInfinity : kMinusInfinity, kNotFinite));
  if (std::isnormal(value)) return merge(of(value));
  const WideSum magnitude = std::bit_cast<std::uint64_t>(std::abs(value));
  return merge(from_parts(value < 0 ? -magnitude : magnitude, 1));
}

bool ExactSum::merge(const ExactSum& other) {
  // A sign and a carry come on top.
  constexpr int kMostBits = 128 - kScaleBits - 2;
  constexpr int kRoomAbove = 8;
  if (scale() == kNotFinite || other.scale() == kNotFinite) {
    const auto flags = [](const ExactSum& sum) { return sum.scale() == kNotFinite ? sum.mantissa() : 0; };
    *this = from_parts(flags(*this) | flags(other), kNotFinite);
    return true;
  }
  if (other.mantissa() == 0) return true;
  if (mantissa() == 0) {
    *this = other;
    return true;
  }
  const SignificantBits a(*this);
  const SignificantBits b(other);
  const int lowest = std::min(a.lowest, b.lowest);
  const int end = std::max(a.end, b.end);
  if (end - lowest > kMostBits) return false;
  const auto finer = static_cast<int>(std::min(scale(), other.scale()));
  const int new_scale = std::min(lowest, std::max(finer, end + kRoomAbove - kMostBits));
  *this = from_parts(a.at(new_scale) + b.at(new_scale), new_scale);
  return true;
}

void ExactTotal::add(const ExactSum& sum) {
  if (!latest_.merge(sum)) add_to_digits(digits_, sum);
}

double ExactTotal::rounded(std::uint64_t divisor) const {
  using Limits = std::numeric_limits<double>;
  if (latest_.scale() == ExactSum::kNotFinite) {
    if (latest_.mantissa() == kNotANumber) return Limits::quiet_NaN();
    return latest_.mantissa() == kPlusInfinity ? Limits::infinity() : -Limits::infinity();
  }
  if (digits_.empty())
    return scaled(static_cast<double>(latest_.mantissa()), static_cast<int>(latest_.scale()), divisor);

  std::vector<WideSum> digits = digits_;
  add_to_digits(digits, latest_);
  carry(digits);
  const bool is_negative = digits.back() < 0;
  if (is_negative) {
    for (WideSum& digit : digits) digit = -digit;
    carry(digits);
  }
  while (digits.size() > 2 && digits.back() == 0) digits.pop_back();
  // Two digits hold more bits than a double does, so all below them count only as one that breaks a tie.
  __extension__ using TwoDigits = unsigned __int128;
  const auto second = digits.end() - 2;
  const bool has_more = std::any_of(digits.begin(), second, [](WideSum digit) { return digit != 0; });
  const auto top =
      static_cast<double>(TwoDigits{low_digit(second[1])} << 64 | low_digit(*second) | (has_more ? 1U : 0U));
  return scaled(is_negative ? -top : top, kDigitBits * static_cast<int>(second - digits.begin()), divisor);
}

}  // namespace mr::detail
