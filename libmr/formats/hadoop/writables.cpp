#include "formats/hadoop/writables.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>
#include <mr/detail/file_writers.hpp>
#include <mr/detail/parse.hpp>
#include <mr/error.hpp>
#include <mr/keys.hpp>

#include <algorithm>
#include <cmath>

namespace mr::detail {
namespace {

/// In the order of the enum.
constexpr std::array<std::string_view, 10> kClassNames{
    "Text",          "BytesWritable", "IntWritable",    "VIntWritable",    "LongWritable",
    "VLongWritable", "FloatWritable", "DoubleWritable", "BooleanWritable", "NullWritable"};
constexpr std::string_view kClassPackage = "org.apache.hadoop.io.";

std::string_view short_name(Writable type) { return kClassNames.at(static_cast<std::size_t>(type)); }

[[noreturn]] void fail_length() { throw Error("a length does not fit its data: the file is damaged."); }

template <class Word>
Word take_word(std::string_view& bytes) {
  if (bytes.size() < sizeof(Word)) fail_length();
  const Word word = swap_bytes(load<Word>(bytes.data()));
  bytes.remove_prefix(sizeof(Word));
  return word;
}

template <class Word>
void append_word(std::string& out, Word word) {
  word = swap_bytes(word);
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

WritableValue take_writable(Writable type, std::string_view& bytes) {
  switch (type) {
    case Writable::text:
    case Writable::bytes: {
      const std::int64_t size = type == Writable::text ? take_vint(bytes) : take_int32(bytes);
      if (size != std::ssize(bytes)) fail_length();
      return std::exchange(bytes, {});
    }
    case Writable::int32: return std::int64_t{take_int32(bytes)};
    case Writable::int64: return static_cast<std::int64_t>(take_word<std::uint64_t>(bytes));
    case Writable::vint:
    case Writable::vlong: return take_vint(bytes);
    case Writable::float32: return double{std::bit_cast<float>(take_word<std::uint32_t>(bytes))};
    case Writable::float64: return std::bit_cast<double>(take_word<std::uint64_t>(bytes));
    case Writable::boolean: return take_word<std::uint8_t>(bytes) != 0;
    case Writable::null: break;
  }
  return {};
}

/// Java's Double.toString: the shortest digits, with at least one after the point.
template <class Real>
std::string java_text(Real value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
  const bool is_plain =
      value == 0 || (std::abs(value) >= static_cast<Real>(1e-3) && std::abs(value) < static_cast<Real>(1e7));
  std::array<char, 48> buffer{};
  std::string_view text(buffer.data(),
                        std::to_chars(buffer.begin(), buffer.end(), value,
                                      is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                            .ptr);
  // That digit is the nearest, which for the smallest numbers is not 0.
  if (!is_plain && text.find('.') == std::string_view::npos)
    text = {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, 1).ptr};
  const std::string_view digits = text.substr(0, text.find('e'));
  const char* const point = digits.find('.') == std::string_view::npos ? ".0" : "";
  return is_plain ? fmt::format("{}{}", digits, point)
                  : fmt::format("{}{}E{}", digits, point, std::stoi(std::string(text.substr(digits.size() + 1))));
}

template <class T>
WritableValue parsed_as(std::string_view text) {
  T value{};
  if (!parse_into<false>(text, value))
    throw UsageError(fmt::format("the key {} is not {}.", detail::in_quotes(text), expectation<T>()));
  return to_writable(value);
}

}  // namespace

std::string class_name(Writable type) { return std::string(kClassPackage).append(short_name(type)); }

Writable writable_named(std::string_view name) {
  const auto* const found =
      std::ranges::find(kClassNames, name.substr(name.starts_with(kClassPackage) ? kClassPackage.size() : name.size()));
  if (found == kClassNames.end())
    throw Error(fmt::format("libmr does not know the class {}.\nIt reads {}.", detail::in_quotes(name),
                            fmt::join(kClassNames, ", ")));
  return static_cast<Writable>(found - kClassNames.begin());
}

bool is_like(Writable natural, Writable other) {
  const auto is_integer = [](Writable type) { return type >= Writable::int32 && type <= Writable::vlong; };
  return natural == other || (natural == Writable::text && other == Writable::bytes) ||
         (is_integer(natural) && is_integer(other)) || (natural == Writable::float64 && other == Writable::float32);
}

void check_classes(WritableClasses stored, WritableClasses wanted) {
  if (is_like(wanted.key, stored.key) && is_like(wanted.value, stored.value)) return;
  throw Error(fmt::format("the file maps {} to {}, and is read as {} to {}.", short_name(stored.key),
                          short_name(stored.value), short_name(wanted.key), short_name(wanted.value)));
}

Writable chosen_class(Writable natural, std::optional<Writable> wanted) {
  if (wanted && !is_like(natural, *wanted))
    throw UsageError(
        fmt::format("what is written as {} cannot be written as {}.", short_name(natural), short_name(*wanted)));
  return wanted.value_or(natural);
}

void fail_writable_out_of_range(std::int64_t value) {
  throw BadRecord(fmt::format("{} does not fit its integer type.", value));
}

std::size_t vint_size(char first) {
  const int mark = static_cast<std::int8_t>(first);  // NOLINT(bugprone-signed-char-misuse): it is a number
  return static_cast<std::size_t>(mark >= -112 ? 1 : mark >= -120 ? -111 - mark : -119 - mark);
}

std::int64_t take_vint(std::string_view& bytes) {
  const auto mark = static_cast<std::int8_t>(take_word<std::uint8_t>(bytes));
  if (mark >= -112) return mark;
  std::uint64_t magnitude = 0;
  for (std::size_t left = vint_size(static_cast<char>(mark)); left > 1; --left)
    magnitude = magnitude << 8 | take_word<std::uint8_t>(bytes);
  return static_cast<std::int64_t>(mark >= -120 ? magnitude : ~magnitude);
}

std::int32_t take_int32(std::string_view& bytes) { return static_cast<std::int32_t>(take_word<std::uint32_t>(bytes)); }

void append_vint(std::string& out, std::int64_t value) {
  if (value >= -112 && value <= 127) return out.push_back(static_cast<char>(value));
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? ~value : value);
  const int size = static_cast<int>(std::bit_width(magnitude) + 7) / 8;
  out.push_back(static_cast<char>((value < 0 ? -120 : -112) - size));
  for (int byte = size - 1; byte >= 0; --byte) out.push_back(static_cast<char>(magnitude >> 8 * byte));
}

void append_int32(std::string& out, std::int32_t value) { append_word(out, static_cast<std::uint32_t>(value)); }

WritableValue read_writable(Writable type, std::string_view bytes) {
  const WritableValue value = take_writable(type, bytes);
  if (!bytes.empty()) fail_length();
  return value;
}

void append_writable(std::string& out, Writable type, const WritableValue& value) {
  switch (type) {
    case Writable::text:
    case Writable::bytes: {
      const auto bytes = std::get<std::string_view>(value);
      type == Writable::text ? append_vint(out, std::ssize(bytes))
                             : append_int32(out, static_cast<std::int32_t>(bytes.size()));
      out += bytes;
      return;
    }
    case Writable::int32: return append_int32(out, from_writable<std::int32_t>(value));
    case Writable::vint: return append_vint(out, from_writable<std::int32_t>(value));
    case Writable::int64: return append_word(out, static_cast<std::uint64_t>(std::get<std::int64_t>(value)));
    case Writable::vlong: return append_vint(out, std::get<std::int64_t>(value));
    case Writable::float32: return append_word(out, std::bit_cast<std::uint32_t>(from_writable<float>(value)));
    case Writable::float64: return append_word(out, std::bit_cast<std::uint64_t>(std::get<double>(value)));
    case Writable::boolean: return out.push_back(std::get<bool>(value) ? 1 : 0);
    case Writable::null: return;
  }
}

void print_writable(ByteSink& out, Writable type, const WritableValue& value) {
  if (type == Writable::bytes) {
    const auto bytes = std::get<std::string_view>(value);
    out.append(fmt::format(
        "{:02x}", fmt::join(std::span(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()), " ")));
  } else if (const auto* real = std::get_if<double>(&value)) {
    out.append(type == Writable::float32 ? java_text(static_cast<float>(*real)) : java_text(*real));
  } else {
    type == Writable::null ? out.append("(null)") : format(out, value);
  }
}

WritableValue parse_writable(Writable type, std::string_view text, std::string& storage) try {
  switch (type) {
    case Writable::text: return text;
    case Writable::bytes:
      storage = text;
      std::erase(storage, ' ');
      return std::string_view(storage = boost::algorithm::unhex(storage));
    case Writable::int32:
    case Writable::vint: return parsed_as<std::int32_t>(text);
    case Writable::int64:
    case Writable::vlong: return parsed_as<std::int64_t>(text);
    case Writable::float32: return parsed_as<float>(text);
    case Writable::float64: return parsed_as<double>(text);
    case Writable::boolean: return parsed_as<bool>(text);
    case Writable::null: break;
  }
  return {};
} catch (const boost::algorithm::hex_decode_error&) {
  throw UsageError(fmt::format("the key {} is not bytes in hexadecimal.", detail::in_quotes(text)));
}

std::uint32_t hadoop_partition(Writable type, const WritableValue& key, std::uint32_t count) {
  if (type == Writable::float32) return hadoop_hash(from_writable<float>(key), count);
  return std::visit(
      [count]<class K>(const K& value) {
        if constexpr (std::same_as<K, Null>) {
          return 0U;
        } else {
          return hadoop_hash(value, count);
        }
      },
      key);
}

std::uint32_t default_partition(Writable type, const WritableValue& key, std::uint32_t count) {
  if (const auto* bytes = std::get_if<std::string_view>(&key)) return hash_partition(*bytes, count);
  std::array<char, 2 * kPadding> buffer{};
  const auto partition_of = [&](const auto& value) {
    return hash_partition({buffer.data(), encode<Role::key>(buffer.data(), value)}, count);
  };
  if (type == Writable::int32 || type == Writable::vint)
    return partition_of(static_cast<std::int32_t>(std::get<std::int64_t>(key)));
  return type == Writable::float32 ? partition_of(from_writable<float>(key)) : std::visit(partition_of, key);
}

}  // namespace mr::detail
