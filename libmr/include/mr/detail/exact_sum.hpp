/// Sums of doubles that are never rounded on the way, so that neither order nor grouping can change them.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace mr::detail {

__extension__ using WideSum = __int128;

/// A sum in 16 bytes: a signed mantissa of 116 bits, and below it a scale of 12 bits, which is the biased exponent of
/// the doubles whose last bit is the mantissa's. A value that would need more bits is refused, and starts another sum.
struct ExactSum {
  static constexpr int kScaleBits = 12;
  /// As the scale, it says that the mantissa holds flags for the infinities and NaNs that were added.
  static constexpr unsigned kNotFinite = (1U << kScaleBits) - 1;

  // NOLINTBEGIN(misc-no-recursion): a normal value fits the scale that was chosen for it
  static ExactSum of(double value) {
    // So that values down to a millionth of the first need no new scale.
    constexpr unsigned kRoomBelow = 20;
    const unsigned exponent = exponent_of(value);
    ExactSum sum{exponent > kRoomBelow ? exponent - kRoomBelow : 1, 0};
    static_cast<void>(sum.add(value));
    return sum;
  }

  /// Each is false, and changes nothing, if the result would not be exact.
  [[nodiscard, gnu::always_inline]] bool add(double value) {
    constexpr unsigned kLongestShift = 60;
    constexpr unsigned kNormalExponents = 0x7FE;
    const unsigned shift = exponent_of(value) - scale();
    if (shift > kLongestShift || exponent_of(value) - 1 >= kNormalExponents) [[unlikely]]
      return add_with_new_scale(value);
    // The two factors bring 10 and 2 of the bits that make way for the scale.
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto magnitude = static_cast<std::int64_t>((bits << 12 >> 2) | std::uint64_t{1} << 62);
    const std::int64_t sign = static_cast<std::int64_t>(bits) >> 63;
    WideSum sum = 0;
    if (__builtin_add_overflow(word(), WideSum{(magnitude ^ sign) - sign} * (std::int64_t{4} << shift), &sum))
        [[unlikely]]
      return add_with_new_scale(value);
    *this = from_word(sum);
    return true;
  }
  // NOLINTEND(misc-no-recursion)
  [[nodiscard]] bool merge(const ExactSum& other);

  [[nodiscard]] unsigned scale() const { return low & kNotFinite; }
  [[nodiscard]] WideSum mantissa() const { return word() >> kScaleBits; }

  std::uint64_t low = 1;
  std::int64_t high = 0;

 private:
  static unsigned exponent_of(double value) { return std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF; }
  static ExactSum from_word(WideSum word) {
    return {static_cast<std::uint64_t>(word), static_cast<std::int64_t>(word >> 64)};
  }
  static ExactSum from_parts(WideSum mantissa, int scale) { return from_word(mantissa << kScaleBits | scale); }
  [[nodiscard]] WideSum word() const { return WideSum{high} << 64 | low; }
  [[nodiscard]] bool add_with_new_scale(double value);
};

/// The total of any number of those, over the whole range of doubles.
class ExactTotal {
 public:
  void add(const ExactSum& sum);

  /// The nearest double to the total, divided by `divisor`. The total itself may be past the largest double.
  [[nodiscard]] double rounded(std::uint64_t divisor = 1) const;

 private:
  ExactSum latest_;
  /// What `latest_` had no room for, in base 2^64 and with the carries left in place. Mostly empty.
  std::vector<WideSum> digits_;
};

}  // namespace mr::detail
