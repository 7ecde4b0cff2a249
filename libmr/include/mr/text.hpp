/// Fast helpers for taking lines apart.
#pragma once

#include <mr/detail/parse.hpp>

#include <iterator>

namespace mr {

/// All of `text` as a number, a bool or a time; a leading + is allowed. Throws mr::BadRecord if it is none or does not
/// fit.
template <class T>
T parse(std::string_view text) {
  T value{};
  const bool ok = detail::is_input(text.data())
                      ? detail::parse_into<true>({detail::as_input(text.data()), text.size()}, value)
                      : detail::parse_into<false>(text, value);
  if (!ok) [[unlikely]]
    detail::fail_to_parse(text, detail::expectation<T>());
  return value;
}

namespace detail {
/// Bit i is set if byte i is ASCII white space or lies at or past `size`.
std::uint64_t space_mask(const char* text, std::size_t size);
}  // namespace detail

/// A range over the words of a text, as views into it.
class Words {
 public:
  class Iterator {
   public:
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) { ++*this; }

    std::string_view operator*() const { return word_; }
    bool operator==(std::default_sentinel_t /*end*/) const { return word_.empty(); }
    void operator++(int) { ++*this; }

    [[gnu::always_inline]] Iterator& operator++() {
      while (ends_ == 0) {
        if (next_ == end_) {
          word_ = {};
          return *this;
        }
        if (!scan()) return *this;
      }
      const int start = std::countr_zero(starts_);
      word_ = {window_ + start, static_cast<std::size_t>(std::countr_zero(ends_) - start)};
      starts_ &= starts_ - 1;
      ends_ &= ends_ - 1;
      return *this;
    }

   private:
    static constexpr std::size_t kWindow = 64;

    /// Marks the words that end in the next window. False if one word fills it; that is then the current word.
    [[gnu::always_inline]] bool scan() {
      window_ = next_;
      const auto left = static_cast<std::size_t>(end_ - next_);
      const std::uint64_t letters = ~detail::space_mask(window_, left);
      starts_ = letters & ~(letters << 1);
      ends_ = ~letters & (letters << 1);
      next_ = left < kWindow ? end_ : window_ + kWindow - std::countl_one(letters);
      if (next_ != window_) [[likely]]
        return true;
      for (std::uint64_t spaces = 0; spaces == 0; next_ += std::countr_zero(spaces)) {
        spaces = detail::space_mask(next_, static_cast<std::size_t>(end_ - next_));
      }
      word_ = {window_, next_};
      return false;
    }

    const char* next_;
    const char* end_;
    const char* window_ = nullptr;
    std::uint64_t starts_ = 0;
    std::uint64_t ends_ = 0;
    std::string_view word_;
  };

  explicit Words(std::string_view text) : text_(text) {}

  [[nodiscard, gnu::always_inline]] Iterator begin() const { return Iterator(text_); }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  std::string_view text_;
};

/// `words(text)` gives the stretches between ASCII white space (space, and tab to carriage return).
inline constexpr auto words = [](std::string_view text) { return Words(text); };

}  // namespace mr
