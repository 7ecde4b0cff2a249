/// Word-at-a-time access to bytes. Every engine buffer is padded, so these may read past a record's end.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace mr::detail {

static_assert(std::endian::native == std::endian::little, "libmr supports little-endian hosts");

/// Bytes past the end of any engine buffer that are safe to read and to overwrite.
inline constexpr std::size_t kPadding = 64;

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
char* store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <class T>
constexpr T swap_bytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
}

template <class T>
void prefetch(const T* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC would drop calls to a function that only prefetches.
}

/// The addresses of the input text that this thread is working on.
struct InputRange {
  std::uintptr_t begin = 0;
  std::size_t size = 0;
};
inline constinit thread_local InputRange current_input;

/// True if `text` points into the current input. Then kPadding bytes from it are readable, however short it is,
/// and it stays valid until the batch settles. User code passes views of anything, so fast paths ask first.
inline bool is_input(const char* text) {
  return reinterpret_cast<std::uintptr_t>(text) - current_input.begin < current_input.size;
}

/// The same address, without what the compiler knows of its object. It would warn of reading past a short literal
/// on a path that `is_input` rules out.
inline const char* as_input(const char* text) {
  asm("" : "+r"(text));
  return text;
}

/// Copies `size` bytes to a padded buffer and returns the end of the copy.
inline char* copy_to_padded(char* to, const char* from, std::size_t size) {
  if (size <= 32 && is_input(from)) {
    std::memcpy(to, as_input(from), 32);
  } else if (size != 0) {
    std::memcpy(to, from, size);
  }
  return to + size;
}

/// How many leading bytes two padded strings share, at most `limit`. The first `from` are known to be equal.
inline std::size_t common_prefix(const char* a, const char* b, std::size_t from, std::size_t limit) {
  for (std::size_t at = from; at < limit; at += 8) {
    if (const std::uint64_t difference = load<std::uint64_t>(a + at) ^ load<std::uint64_t>(b + at)) {
      at += static_cast<std::size_t>(std::countr_zero(difference)) / 8;
      return at < limit ? at : limit;
    }
  }
  return limit;
}

}  // namespace mr::detail
