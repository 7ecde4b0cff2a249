/// The types of keys and values in Hadoop's SequenceFiles and MapFiles.
#pragma once

#include <mr/detail/shape.hpp>

#include <cstdint>

namespace mr {

/// Text, BytesWritable, IntWritable, VIntWritable, LongWritable, VLongWritable, FloatWritable, DoubleWritable,
/// BooleanWritable and NullWritable.
enum class Writable { text, bytes, int32, vint, int64, vlong, float32, float64, boolean, null };

/// How Job::read_sequence_as gives keys and values of any class.
enum class WritableAs {
  text,   ///< As Hadoop prints them.
  bytes,  ///< As Hadoop stores them, but a BytesWritable without its size.
};

/// The value of a NullWritable.
using Null = std::monostate;

namespace detail {

/// A key or a value, whatever its class.
using WritableValue = std::variant<Null, bool, std::int64_t, double, std::string_view>;

/// The class that a T is written as by default. Its like, such as bytes for text, can be read as a T too.
template <class T>
constexpr Writable writable_of() {
  static_assert(
      Text<T> || (Number<T> && !std::same_as<T, char> && !std::same_as<T, std::uint64_t>) || std::same_as<T, Null>,
      "Keys and values of Hadoop's files are strings, integers that fit std::int64_t, float, double, bool or "
      "mr::Null. Convert others in map(), or use mr::RecordFormat.");
  if constexpr (Text<T>) return Writable::text;
  if constexpr (std::same_as<T, bool>) return Writable::boolean;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Writable::float32 : Writable::float64;
  if constexpr (Integer<T>) return sizeof(T) < 4 || std::same_as<T, std::int32_t> ? Writable::int32 : Writable::int64;
  return Writable::null;
}

template <class T>
WritableValue to_writable(const T& value) {
  if constexpr (Text<T>) {
    return std::string_view(value);
  } else if constexpr (Integer<T>) {
    return std::int64_t{value};
  } else if constexpr (std::is_floating_point_v<T>) {
    return double{value};
  } else {
    return value;
  }
}

[[noreturn]] void fail_writable_out_of_range(std::int64_t value);

/// The value's class has been checked to be like that of T.
template <class T>
T from_writable(const WritableValue& value) {
  if constexpr (Text<T>) {
    return T(std::get<std::string_view>(value));
  } else if constexpr (Integer<T>) {
    if (!std::in_range<T>(std::get<std::int64_t>(value))) fail_writable_out_of_range(std::get<std::int64_t>(value));
    return static_cast<T>(std::get<std::int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::get<double>(value));
  } else {
    return std::get<T>(value);
  }
}

struct WritableClasses {
  Writable key;
  Writable value;
};

struct WritablePair {
  WritableValue key;
  WritableValue value;
};

}  // namespace detail
}  // namespace mr
