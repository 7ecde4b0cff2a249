/// How a record is written as a line of text.
#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/shape.hpp>

#include <charconv>

namespace mr::detail {

/// Fields are joined by `separator`. Inside a collection, elements are joined by ',' and their fields by ':'.
template <class T>
void format(ByteSink& out, const T& value, char separator = '\t') {
  if constexpr (Coded<T>) {
    format(out, Codec<T>::encode(value), separator);
  } else if constexpr (std::is_enum_v<T>) {
    format(out, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::same_as<T, bool>) {
    out.append(value ? "true" : "false");
  } else if constexpr (std::same_as<T, char>) {
    out.put(value);
  } else if constexpr (Number<T>) {
    constexpr std::size_t kLongestNumber = 32;
    char* const at = out.reserve(kLongestNumber);
    out.advance(std::to_chars(at, at + kLongestNumber, value).ptr);
  } else if constexpr (Text<T>) {
    out.append(value);
  } else if constexpr (Reversed<T>) {
    format(out, value.value, separator);
  } else if constexpr (Optional<T>) {
    if (value) format(out, *value, separator);
  } else if constexpr (Variant<T>) {
    std::visit([&](const auto& held) { format(out, held, separator); }, value);
  } else if constexpr (Collection<T> || kIsArray<T>) {
    bool first = true;
    for (const typename T::value_type& element : value) {
      if (!std::exchange(first, false)) out.put(',');
      format(out, element, ':');
    }
  } else {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (((I == 0 ? void() : out.put(separator)), format(out, std::get<I>(tie_fields(value)), separator)), ...);
    }
    (FieldIndexes<T>{});
  }
}

/// `text` in quotes, shortened and escaped so that it is safe to print.
std::string quoted(std::string_view text);

/// Keeps the start of what is written to it.
class Excerpt final : public ByteSink {
 public:
  [[nodiscard]] std::string_view text() const;

 private:
  void make_room(std::size_t size) override;

  std::string bytes_;
};

/// A value as an error message shows it.
template <class T>
std::string describe(const T& value) {
  Excerpt excerpt;
  format(excerpt, value, ' ');
  return quoted(excerpt.text());
}

}  // namespace mr::detail
