/// Rows from and to JSON Lines.
#pragma once

#include <mr/detail/parsers.hpp>
#include <mr/detail/text_format.hpp>

#include <cmath>

namespace mr::detail {

struct JsonValue {
  enum class Kind {
    missing,
    null,
    boolean,
    integer,
    large_integer,
    real,
    number_text,  ///< A number as it is written, or Python's NaN or Infinity.
    text,
    array,
    long_array,  ///< Of numbers, bools and nulls. `text` has them, and there are no children.
    object,
    unreadable,  ///< Valid JSON that no field can hold.
  };

  Kind kind = Kind::missing;
  std::uint64_t bits = 0;  ///< Of a number or a bool.
  std::string_view text{};
  std::string_view key{};  ///< In its object.
  const JsonValue* children = nullptr;
  std::size_t size = 0;
};

/// Takes the first off the text of a long array.
JsonValue take_json_element(std::string_view& elements);

/// The part of reading JSON Lines that does not depend on the row type.
class JsonSource : public BatchSource<std::string_view> {
 public:
  /// The wanted fields of the batch's next line; none if it is blank. Their text lasts as long as the batch.
  /// Throws BadRecord if the line is no JSON object.
  virtual std::span<const JsonValue> parse(std::string_view line) = 0;
  /// Parses that line again, and gives each number as it is written.
  virtual std::span<const JsonValue> parse_numbers_as_text(std::string_view line) = 0;
  /// Throws a BadRecord that says that a field of the last line is not what was expected.
  [[noreturn]] virtual void fail(std::size_t field, const std::string& expected, bool is_time) const = 0;
};

/// Writers put large integers in strings, and write whole numbers as 12.0 if they hold them as doubles.
template <Integer T>
[[gnu::always_inline]] inline bool integer_from_json(const JsonValue& json, T& value) {
  using Kind = JsonValue::Kind;
  // Larger ones may have been rounded.
  constexpr double kLargestWhole = 1e15;
  auto number = static_cast<std::int64_t>(json.bits);
  if (json.kind != Kind::integer) [[unlikely]] {
    if (json.kind == Kind::text || json.kind == Kind::number_text)
      return parse_with_library(json.text, value) ||
             (json.kind == Kind::number_text && parse_whole_number(json.text, value));
    value = static_cast<T>(json.bits);
    if (json.kind != Kind::real) return json.kind == Kind::large_integer && std::in_range<T>(json.bits);
    const auto real = std::bit_cast<double>(json.bits);
    if (std::abs(real) >= kLargestWhole || std::trunc(real) != real) return false;
    number = static_cast<std::int64_t>(real);
  }
  value = static_cast<T>(number);
  return std::in_range<T>(number);
}

/// False if the value is no T. `value` is as it was made.
template <class T>
bool from_json(const JsonValue& json, T& value, const TimeFormat& times) {
  using Kind = JsonValue::Kind;
  const bool has_text = json.kind == Kind::text || json.kind == Kind::number_text;
  if constexpr (Optional<T>) {
    return json.kind == Kind::missing || json.kind == Kind::null || from_json(json, value.emplace(), times);
  } else if constexpr (std::same_as<T, bool>) {
    value = json.bits != 0;
    return json.kind == Kind::boolean;
  } else if constexpr (Integer<T>) {
    return integer_from_json(json, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (has_text) return parse_with_library(json.text, value);
    value = json.kind == Kind::real      ? static_cast<T>(std::bit_cast<double>(json.bits))
            : json.kind == Kind::integer ? static_cast<T>(static_cast<std::int64_t>(json.bits))
                                         : static_cast<T>(json.bits);
    return json.kind >= Kind::integer && json.kind <= Kind::real && std::isfinite(value);
  } else if constexpr (TimePoint<T>) {
    if (json.kind == Kind::integer && times.is_set())
      return parse_time(std::to_string(static_cast<std::int64_t>(json.bits)), value, &times);
    return (json.kind == Kind::text || (has_text && times.is_set())) && parse_time(json.text, value, &times);
  } else if constexpr (Coded<T>) {
    TextForm<T> form{};
    if constexpr (Text<TextForm<T>>) {
      return has_text && from_text_form(json.text, value);
    } else {
      return from_json(json, form, times) && from_text_form(form, value);
    }
  } else if constexpr (Map<T>) {
    // Backwards, since the last of a repeated key counts.
    for (std::size_t index = json.size; index-- != 0;) {
      typename T::key_type key{};
      if (!parse_into<false>(json.children[index].key, key, &times)) return false;
      const auto [entry, is_new] = value.try_emplace(std::move(key));
      if (is_new && !from_json(json.children[index], entry->second, times)) return false;
    }
    return json.kind == Kind::object;
  } else if constexpr (Collection<T>) {
    const auto add = [&](const JsonValue& child) {
      typename T::value_type element{};
      return from_json(child, element, times) && (value.insert(value.end(), std::move(element)), true);
    };
    if (json.kind != Kind::long_array)
      return json.kind == Kind::array && std::all_of(json.children, json.children + json.size, add);
    for (std::string_view rest = json.text; !rest.empty();) {
      if (!add(take_json_element(rest))) return false;
    }
    return true;
  } else if constexpr (Product<T>) {
    return json.kind == Kind::array && json.size == kFieldCount<T>&& [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (from_json(json.children[I], field_of<I>(value), times) && ...);
    }
    (FieldIndexes<T>{});
  } else {
    return json.kind == Kind::text && parse_into<false>(json.text, value);
  }
}

/// Completes "which is not ...".
template <class T>
std::string json_expectation() {
  if constexpr (Optional<T>) {
    return json_expectation<typename T::value_type>();
  } else if constexpr (Map<T>) {
    return "an object in which each value is " + json_expectation<typename T::mapped_type>();
  } else if constexpr (Collection<T>) {
    return "an array in which each element is " + json_expectation<typename T::value_type>();
  } else if constexpr (Product<T>) {
    return "an array of the " + std::to_string(kFieldCount<T>) + " fields of its struct";
  } else {
    return Text<T> ? "a string" : expectation<T>();
  }
}

/// For a line of which a field did not fit. A double may have lost digits that it needs.
template <Product T, std::size_t... I>
[[gnu::noinline]] void parse_json_again(JsonSource& source, std::string_view line, const TimeFormat& times, T& row,
                                        std::index_sequence<I...> /*fields*/) {
  const std::span<const JsonValue> values = source.parse_numbers_as_text(line);
  const auto read = [&]<class F>(std::size_t index, F& field) {
    if (!from_json(values[index], field, times)) source.fail(index, json_expectation<F>(), TimePoint<ValueOf<F>>);
  };
  (read(I, field_of<I>(row)), ...);
}

template <Product T>
auto parse_json(SplitFiles& files, const std::vector<std::string>& fields, const TimeFormat& times = TimeFormat()) {
  JsonSource& source = files.json(fields);
  return converter<T, std::string_view>(files, source, [&source, times](std::string_view line) {
    const std::span<const JsonValue> values = source.parse(line);
    std::optional<T> row;
    if (values.empty()) return row;
    const bool fits = [&]<std::size_t... I>(T & made, std::index_sequence<I...>) {
      return (from_json(values[I], field_of<I>(made), times) && ...);
    }
    (row.emplace(), FieldIndexes<T>{});
    if (!fits) [[unlikely]]
      parse_json_again(source, line, times, row.emplace(), FieldIndexes<T>{});
    return row;
  });
}

/// In quotes. Throws Error if it is not UTF-8.
void write_json_string(ByteSink& out, std::string_view text);

template <class T>
void write_json(ByteSink& out, const T& value) {
  const auto write_as_string = [&](const auto& whole) {
    TextBuffer text;
    format(text, whole);
    write_json_string(out, text.text());
  };
  if constexpr (Text<T>) {
    write_json_string(out, value);
  } else if constexpr (TimePoint<T> || std::same_as<T, char>) {
    write_as_string(value);
  } else if constexpr (Coded<T>) {
    write_json(out, printed_form(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value))
      return out.append(std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    if (std::abs(value) < static_cast<T>(9e18)) return format(out, value);
    // Parsers refuse digits alone past 64 bits.
    char* const at = out.reserve(kLongestNumber);
    out.advance(std::to_chars(at, at + kLongestNumber, value, std::chars_format::scientific).ptr);
  } else if constexpr (Reversed<T>) {
    write_json(out, value.value);
  } else if constexpr (Optional<T>) {
    value ? write_json(out, *value) : out.append("null");
  } else if constexpr (Variant<T>) {
    std::visit([&](const auto& held) { write_json(out, held); }, value);
  } else if constexpr (Collection<T> || kIsArray<T>) {
    out.put(Map<T> ? '{' : '[');
    bool first = true;
    for (const typename T::value_type& element : value) {
      if (!std::exchange(first, false)) out.put(',');
      if constexpr (Map<T>) {
        write_as_string(element.first);
        out.put(':');
        write_json(out, element.second);
      } else {
        write_json(out, element);
      }
    }
    out.put(Map<T> ? '}' : ']');
  } else if constexpr (Product<T>) {
    char before = '[';
    std::apply([&](const auto&... fields) { ((out.put(std::exchange(before, ',')), write_json(out, fields)), ...); },
               tie_fields(value));
    out.append(before == '[' ? "null" : "]");
  } else {
    format(out, value);
  }
}

}  // namespace mr::detail
