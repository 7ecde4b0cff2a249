#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace mr::detail {

/// A stable sort for users' comparators. Unlike std::stable_sort, it stays within the range and keeps every element
/// whatever `less` says. `spare` has room for half of them. `look_ahead` is told of elements soon to be compared.
template <class T, class Less, class LookAhead>
void merge_sort(std::span<T> items, T* spare, Less& less, LookAhead look_ahead) {  // NOLINT(misc-no-recursion): halves
  if (items.size() < 2) return;
  const std::size_t half = items.size() / 2;
  merge_sort(items.first(half), spare, less, look_ahead);
  merge_sort(items.subspan(half), spare, less, look_ahead);
  constexpr std::size_t kWorthChecking = 16;
  if (half >= kWorthChecking && !less(items[half], items[half - 1])) return;

  const T* left = spare;
  const T* const left_end = std::copy_n(items.data(), half, spare);
  const T* right = items.data() + half;
  const T* const right_end = items.data() + items.size();
  T* out = items.data();
  while (left != left_end && right != right_end) {
    constexpr std::ptrdiff_t kAhead = 12;
    if (left_end - left > kAhead) look_ahead(left[kAhead]);
    if (right_end - right > kAhead) look_ahead(right[kAhead]);
    // Which side goes next cannot be predicted, so it is chosen without a branch.
    const std::size_t take_right = less(*right, *left) ? 1 : 0;
    *out++ = *std::array{left, right}[take_right];
    right += take_right;
    left += 1 - take_right;
  }
  std::copy(left, left_end, out);
}

}  // namespace mr::detail
