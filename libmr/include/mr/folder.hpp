#pragma once

#include <mr/detail/text_format.hpp>

namespace mr {

/// A folder within an output, made from any values. Each name is escaped, so it cannot lead anywhere else.
class Folder {
 public:
  /// `errors`, or `year=1901`.
  template <class T>
  explicit Folder(const T& name) {
    add_value(name);
  }
  template <class T>
  Folder(std::string_view key, const T& value) {
    add(key);
    path_ += '=';
    add_value(value);
  }

  /// `year=1901/month=7`.
  [[nodiscard]] Folder operator/(const Folder& inner) && {
    (path_ += '/') += inner.path_;
    return std::move(*this);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  template <class T>
  void add_value(const T& value) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      add(value);
    } else if constexpr (detail::Integer<T> && sizeof(T) > 1) {
      std::array<char, detail::kLongestNumber> digits;
      path_.append(digits.data(),
                   static_cast<std::size_t>(detail::write_integer(digits.data(), value) - digits.data()));
    } else {
      detail::TextBuffer text;
      detail::format(text, value, ',');
      add(text.text());
    }
    if (path_.empty()) path_ = "%";
    if (path_.size() > kLongestName) fail_too_long();
  }

  static constexpr std::size_t kLongestName = 255;

  /// Escapes it.
  void add(std::string_view text);
  [[noreturn]] void fail_too_long() const;

  std::string path_;
};

}  // namespace mr
