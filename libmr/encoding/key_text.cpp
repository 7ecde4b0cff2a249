#include <mr/detail/encoding.hpp>

namespace mr::detail {
namespace {

constexpr char kEnd = 0;
constexpr char kEscape = 1;  // Followed by the escaped byte + 1.

/// Has the top bit set in the lowest byte of `word` that is kEnd or kEscape; is zero if there is none.
std::uint64_t special_bytes(std::uint64_t word) { return (word - 0x0202020202020202) & ~word & 0x8080808080808080; }

/// The offset of the first special byte of padded text, or at least `limit`.
std::size_t plain_prefix(const char* text, std::size_t limit) {
  for (std::size_t at = 0; at < limit; at += 8) {
    if (const std::uint64_t special = special_bytes(load<std::uint64_t>(text + at))) {
      return at + static_cast<std::size_t>(std::countr_zero(special)) / 8;
    }
  }
  return limit;
}

}  // namespace

char* write_key_text(char* to, std::string_view text) {
  char* const end = copy_to_padded(to, text.data(), text.size());
  if (plain_prefix(to, text.size()) >= text.size()) [[likely]]
    return store(end, kEnd);
  for (const char byte : text) {
    to = byte == kEnd || byte == kEscape ? store(store(to, kEscape), static_cast<char>(byte + 1)) : store(to, byte);
  }
  return store(to, kEnd);
}

std::string_view read_key_text(const char*& at, char flip, DecodedText& storage) {
  if (flip == 0) {
    const char* stop = at;
    while (*stop != kEnd && *stop != kEscape) ++stop;
    if (*stop == kEnd) return {std::exchange(at, stop + 1), stop};
  }
  const auto take = [&] { return static_cast<char>(*at++ ^ flip); };
  std::string& text = storage.emplace_front();
  for (char byte = take(); byte != kEnd; byte = take()) text += byte == kEscape ? static_cast<char>(take() - 1) : byte;
  return text;
}

}  // namespace mr::detail
