#pragma once

#include <mr/detail/bytes.hpp>
#include <mr/detail/hash.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace mr::detail {

/// A key of under 8 * Words bytes, zero-filled, with its size + 1 in the last byte. With three words, a longer
/// key is held as its address, its hash, and its size under kLongTag.
template <std::size_t Words>
struct PackedKey {
  static constexpr std::size_t kInline = 8 * Words - 1;
  static constexpr std::uint64_t kLongTag = std::uint64_t{0xFF} << 56;

  std::array<std::uint64_t, Words> words;

  /// `bytes` is padded. A long key goes on pointing to it.
  [[gnu::always_inline]] static PackedKey of(std::string_view bytes) {
    if constexpr (Words == 3) {
      if (bytes.size() > kInline) [[unlikely]] {
        return {{reinterpret_cast<std::uintptr_t>(bytes.data()), hash_bytes(bytes), kLongTag | bytes.size()}};
      }
    }
    static constexpr std::array<std::uint64_t, 6> kOnesThenZeros{~0ULL, ~0ULL, ~0ULL, 0, 0, 0};
    const char* const mask = reinterpret_cast<const char*>(&kOnesThenZeros[3]) - bytes.size();
    const auto word = [&](std::size_t i) {
      const std::uint64_t tag = i == Words - 1 ? (bytes.size() + 1) << 56 : 0;
      return (load<std::uint64_t>(bytes.data() + 8 * i) & load<std::uint64_t>(mask + 8 * i)) | tag;
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return PackedKey{{word(I)...}}; }
    (std::make_index_sequence<Words>{});
  }

  [[nodiscard]] bool is_long() const { return Words == 3 && words.back() >= kLongTag; }

  [[nodiscard]] std::string_view bytes() const {
    if (is_long()) return {std::bit_cast<const char*>(words.front()), words.back() ^ kLongTag};
    return {reinterpret_cast<const char*>(words.data()), std::min((words.back() >> 56) - 1, kInline)};
  }

  /// Its high bits are the good ones.
  [[nodiscard, gnu::always_inline]] std::uint64_t hash() const {
    if constexpr (Words == 3) {
      if (is_long()) [[unlikely]]
        return words[1];
    }
    __extension__ using Wide = unsigned __int128;
    const Wide product =
        Wide{words.front() ^ 0x2D358DCCAA6C78A5} * ((Words > 1 ? words[Words / 2] : 0) ^ 0x8BB84B93962EACC9);
    const auto mixed = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    return (Words == 3 ? mixed ^ words.back() : mixed) * 0x9E3779B97F4A7C15;
  }

  [[nodiscard, gnu::always_inline]] bool same_words(const PackedKey& other) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return ((words[I] ^ other.words[I]) | ...) == 0; }
    (std::make_index_sequence<Words>{});
  }

  /// True if both are long and have the same hash and size.
  [[nodiscard]] bool resembles(const PackedKey& other) const {
    return is_long() && words.back() == other.words.back() && words[Words / 2] == other.words[Words / 2];
  }
};

}  // namespace mr::detail
