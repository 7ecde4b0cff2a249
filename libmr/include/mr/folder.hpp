#pragma once

#include <mr/detail/text_format.hpp>

namespace mr {

/// A folder within an output, made from any values. Each name is escaped, so it cannot lead anywhere else.
class Folder {
 public:
  /// `errors`, or `year=1901`.
  template <class T>
  explicit Folder(const T& name) {
    add({}, text_of(name));
  }
  template <class T>
  Folder(std::string_view key, const T& value) {
    add(key, text_of(value));
  }

  /// `year=1901/month=7`.
  [[nodiscard]] Folder operator/(const Folder& inner) && {
    (path_ += '/') += inner.path_;
    return std::move(*this);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  template <class T>
  static std::string text_of(const T& value) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      return std::string(std::string_view(value));
    } else if constexpr (detail::Integer<T> && sizeof(T) > 1) {
      return std::to_string(value);
    } else {
      detail::TextBuffer text;
      detail::format(text, value, ',');
      return std::string(text.text());
    }
  }

  /// Throws Error if the name is too long for a file system.
  void add(std::optional<std::string_view> key, std::string_view value);

  std::string path_;
};

}  // namespace mr
