// Highway compiles the kernels once for each instruction set. Only its headers are used: loading its library, which
// would pick among them, takes longer than a small job does.
#include "formats/scan.hpp"

#include <mr/text.hpp>

#include <array>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/scan.cpp"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mr::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kStep = 64;
using Bytes = hn::CappedTag<std::uint8_t, kStep>;
using Vector = hn::Vec<Bytes>;

HWY_INLINE auto is(Vector bytes, char wanted) {
  return hn::Eq(bytes, hn::Set(Bytes(), static_cast<std::uint8_t>(wanted)));
}

struct LineEnd {
  HWY_INLINE auto operator()(Vector bytes) const { return hn::Or(is(bytes, '\n'), is(bytes, '\r')); }
};

struct CsvMark {
  char delimiter;
  char quote;
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Or(LineEnd()(bytes), hn::Or(is(bytes, quote), is(bytes, delimiter)));
  }
};

struct Space {
  HWY_INLINE auto operator()(Vector bytes) const {
    const Vector past_tab = hn::Sub(bytes, hn::Set(Bytes(), '\t'));
    return hn::Or(is(bytes, ' '), hn::Eq(past_tab, hn::Min(past_tab, hn::Set(Bytes(), '\r' - '\t'))));
  }
};

template <class Test>
HWY_INLINE std::uint64_t matches(const char* text, Test test) {
  std::uint64_t all = 0;
  for (std::size_t at = 0; at < kStep; at += hn::Lanes(Bytes())) {
    std::uint64_t bits = 0;
    const Vector bytes = hn::LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(text + at));
    hn::StoreMaskBits(Bytes(), test(bytes), reinterpret_cast<std::uint8_t*>(&bits));
    all |= bits << at;
  }
  return all;
}

/// Writes `Burst` offsets at a time, whether or not there are as many, so that few branches depend on the text.
template <std::size_t Burst, class Test>
HWY_INLINE std::size_t find_all(std::string_view text, Test test, std::uint32_t* offsets) {
  static_assert(Burst <= kScanSlack);
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at += kStep) {
    std::uint64_t bits = matches(text.data() + at, test);
    if (text.size() - at < kStep) bits &= (std::uint64_t{1} << (text.size() - at)) - 1;
    std::uint32_t* next = offsets + count;
    count += static_cast<std::size_t>(std::popcount(bits));
    do {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Burst; ++i, bits &= bits - 1)
        *next++ = static_cast<std::uint32_t>(at + static_cast<std::size_t>(std::countr_zero(bits)));
    } while (bits != 0);
  }
  return count;
}

std::size_t line_ends(std::string_view text, std::uint32_t* offsets) { return find_all<3>(text, LineEnd{}, offsets); }

std::size_t csv_marks(std::string_view text, char delimiter, char quote, std::uint32_t* offsets) {
  return find_all<kScanSlack>(text, CsvMark{delimiter, quote}, offsets);
}

std::uint64_t spaces(const char* text) { return matches(text, Space{}); }

[[maybe_unused]] constexpr Scanner kScanner{line_ends, csv_marks, spaces};

}  // namespace
}  // namespace mr::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mr::detail {

std::vector<Scanner> supported_scanners() {
  std::vector<Scanner> scanners;
#if HWY_ARCH_X86
  __builtin_cpu_init();
#endif
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
    scanners.push_back(N_AVX3::kScanner);
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) scanners.push_back(N_AVX2::kScanner);
#endif
#if HWY_TARGETS & HWY_SSE4
  if (__builtin_cpu_supports("sse4.2")) scanners.push_back(N_SSE4::kScanner);
#endif
  scanners.push_back(HWY_STATIC_DISPATCH(kScanner));
  return scanners;
}

const Scanner& scanner() {
  static const Scanner kFastest = supported_scanners().front();
  return kFastest;
}

std::uint64_t space_mask(const char* text, std::size_t size) {
  const std::uint64_t past_end = size < kPadding ? ~std::uint64_t{0} << size : 0;
  if (is_input(text) || past_end == 0) [[likely]]
    return scanner().spaces(text) | past_end;
  std::array<char, kPadding> copy{};
  std::string_view(text, size).copy(copy.data(), size);
  return scanner().spaces(copy.data()) | past_end;
}

}  // namespace mr::detail
#endif
