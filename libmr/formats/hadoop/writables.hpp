/// The bytes, names and hashes of Hadoop's Writable classes.
#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/writable.hpp>

namespace mr::detail {

std::string class_name(Writable type);
/// Throws Error for a class that libmr lacks.
Writable writable_named(std::string_view name);

/// True if a C++ type that is written as `natural` can also be read from, or written as, `other`.
bool is_like(Writable natural, Writable other);
/// Throws Error unless the classes of a file are like those.
void check_classes(WritableClasses stored, WritableClasses wanted);

/// Each takes its value from the front of `bytes`. Throws Error if that is cut short.
std::int64_t take_vint(std::string_view& bytes);
std::int32_t take_int32(std::string_view& bytes);
/// The size of the vint that begins with that byte.
std::size_t vint_size(char first);
void append_vint(std::string& out, std::int64_t value);
void append_int32(std::string& out, std::int32_t value);

/// Throws Error unless the bytes are just one value of that class.
WritableValue read_writable(Writable type, std::string_view bytes);
/// Throws Error if the class cannot hold the value.
void append_writable(std::string& out, Writable type, const WritableValue& value);

/// As Hadoop prints it.
void print_writable(ByteSink& out, Writable type, const WritableValue& value);
inline void print_pair(ByteSink& out, WritableClasses classes, const WritablePair& pair) {
  print_writable(out, classes.key, pair.key);
  out.put('\t');
  print_writable(out, classes.value, pair.value);
}
/// The reverse of print_writable. `storage` may hold its bytes. Throws UsageError if the text is no value of that
/// class.
WritableValue parse_writable(Writable type, std::string_view text, std::string& storage);

/// The partition that mr::hadoop_hash, and that libmr's default hash, gives the C++ type of that class.
std::uint32_t hadoop_partition(Writable type, const WritableValue& key, std::uint32_t count);
std::uint32_t default_partition(Writable type, const WritableValue& key, std::uint32_t count);

}  // namespace mr::detail
