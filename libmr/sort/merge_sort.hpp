#pragma once

#include <algorithm>
#include <span>

namespace mr::detail {

/// A stable sort for users' comparators. Unlike std::stable_sort, it stays within the range and keeps every element
/// whatever `less` says. `look_ahead` is told of elements that will soon be compared.
template <class T, class Less, class LookAhead>
class MergeSort {
 public:
  MergeSort(Less less, LookAhead look_ahead) : less_(std::move(less)), look_ahead_(std::move(look_ahead)) {}

  /// `spare` is working space for as many elements.
  void operator()(std::span<T> items, T* spare) {
    std::copy(items.begin(), items.end(), spare);
    sort_into(items.data(), spare, items.size());
  }

 private:
  /// Both ranges start with the same elements.
  void sort_into(T* to, T* from, std::size_t size) {  // NOLINT(misc-no-recursion): halves
    const std::size_t half = size / 2;
    if (half > 1) sort_into(from, to, half);
    if (size - half > 1) sort_into(from + half, to + half, size - half);
    constexpr std::size_t kWorthChecking = 16;
    if (half == 0 || (half >= kWorthChecking && !less_(from[half], from[half - 1]))) {
      std::copy_n(from, size, to);
    } else if (size == 2 || !merge_from_both_ends(to, from, size)) {
      merge_from_the_front(to, from, size);
    }
  }

  /// Which side goes next cannot be predicted, so it is chosen without a branch; and two such chains of choices
  /// run at once. False if they do not meet, which only a faulty comparator can cause.
  bool merge_from_both_ends(T* to, const T* from, std::size_t size) {
    const std::size_t half = size / 2;
    std::size_t left = 0;
    std::size_t right = half;
    std::size_t left_end = half;
    std::size_t right_end = size;
    for (std::size_t done = 0; done < half; ++done) {
      constexpr std::size_t kAhead = 8;
      constexpr std::size_t kCached = 1024;
      if (size > kCached && done + kAhead < half) {
        for (const std::size_t soon : {left + kAhead, right + kAhead, left_end - 1 - kAhead, right_end - 1 - kAhead})
          look_ahead_(from[soon]);
      }
      const std::size_t right_first = less_(from[right], from[left]) ? 1 : 0;
      const std::size_t left_last = less_(from[right_end - 1], from[left_end - 1]) ? 1 : 0;
      to[done] = from[pick(right_first, right, left)];
      to[size - 1 - done] = from[pick(left_last, left_end, right_end) - 1];
      right += right_first;
      left += 1 - right_first;
      left_end -= left_last;
      right_end -= 1 - left_last;
    }
    if (left > left_end || right > right_end) return false;
    if (size % 2 != 0) to[half] = from[left < left_end ? left : right];
    return true;
  }

  void merge_from_the_front(T* to, const T* from, std::size_t size) {
    const std::size_t half = size / 2;
    std::size_t left = 0;
    std::size_t right = half;
    while (left != half && right != size) {
      const std::size_t right_first = less_(from[right], from[left]) ? 1 : 0;
      *to++ = from[pick(right_first, right, left)];
      right += right_first;
      left += 1 - right_first;
    }
    std::copy(from + right, from + size, std::copy(from + left, from + half, to));
  }

  static std::size_t pick(std::size_t first, std::size_t a, std::size_t b) { return b ^ ((a ^ b) & (0 - first)); }

  Less less_;
  LookAhead look_ahead_;
};

template <class T, class Less, class LookAhead>
void merge_sort(std::span<T> items, T* spare, Less less, LookAhead look_ahead) {
  MergeSort<T, Less, LookAhead>(std::move(less), std::move(look_ahead))(items, spare);
}

}  // namespace mr::detail
