#include "streaming/protocol.hpp"

#include <fmt/core.h>

#include "formats/hadoop/writables.hpp"

namespace mr::streaming {
namespace {

std::string separator_of(const Config& properties, const std::string& side) {
  const std::string name = fmt::format("stream.{}.field.separator", side);
  std::string separator = properties.get(name, "\t");
  if (separator.empty()) throw UsageError(fmt::format("-D {} cannot be empty.", name));
  return separator;
}

}  // namespace

Protocol protocol_of(const Config& properties, const std::string& side) {
  const std::string name = properties.get("stream." + side, "text");
  if (name == "text") return Protocol::text;
  if (name == "keyonlytext") return Protocol::keyonlytext;
  if (name == "rawbytes") return Protocol::rawbytes;
  throw UsageError(fmt::format("-io {} is not supported. There are text, keyonlytext and rawbytes.", name));
}

void print_as(Holds holds, std::string_view bytes, PipeInput& out) {
  detail::print_writable(out, holds == Holds::bytes ? Writable::bytes : Writable::text, bytes);
}

PairWriter::PairWriter(const Config& properties, const std::string& step, Holds holds, bool ignores_key)
    : protocol_(protocol_of(properties, step + ".input")),
      holds_(holds),
      separator_(separator_of(properties, step + ".input")),
      ignores_key_(ignores_key),
      is_plain_(protocol_ == Protocol::text && holds != Holds::bytes && holds != Holds::key_only &&
                separator_.size() == 1) {}

void PairWriter::write_otherwise(const KeyValue& pair, PipeInput& input) const {
  if (protocol_ == Protocol::rawbytes) {
    const auto write = [&](Writable type, const detail::WritableValue& value) {
      std::string stored;
      std::string sized;
      if (holds_ != Holds::bytes) detail::append_writable(stored, type, value);
      detail::append_writable(sized, Writable::bytes, holds_ == Holds::bytes ? value : detail::WritableValue(stored));
      input.append(sized);
    };
    if (!ignores_key_)
      holds_ == Holds::offset_and_text ? write(Writable::int64, parse<std::int64_t>(pair.first))
                                       : write(Writable::text, pair.first);
    return write(holds_ == Holds::key_only ? Writable::null : Writable::text, pair.second);
  }
  if (!ignores_key_) print_as(holds_, pair.first, input);
  if (!ignores_key_ && protocol_ == Protocol::text) input.append(separator_);
  if (ignores_key_ || protocol_ == Protocol::text) print_as(holds_, pair.second, input);
  input.put('\n');
}

PairReader::PairReader(const Config& properties, const std::string& step)
    : protocol_(protocol_of(properties, step + ".output")),
      separator_(separator_of(properties, step + ".output")),
      key_fields_(properties.get(fmt::format("stream.num.{}.output.key.fields", step), 1U)),
      is_plain_(protocol_ == Protocol::text && key_fields_ <= 1 && separator_.size() == 1) {}

PairReader::PairReader(std::string separator) : separator_(std::move(separator)), is_plain_(separator_.size() == 1) {
  if (separator_.empty()) throw UsageError("the separator of keys and values cannot be empty.");
}

Holds PairReader::holds() const {
  return protocol_ == Protocol::text ? Holds::text : protocol_ == Protocol::rawbytes ? Holds::bytes : Holds::key_only;
}

KeyValue PairReader::read_otherwise(std::string_view record) const {
  if (protocol_ == Protocol::keyonlytext) return {record, {}};
  if (protocol_ == Protocol::rawbytes) {
    const auto size = static_cast<std::size_t>(detail::take_int32(record));
    return {record.substr(0, size), record.substr(size + sizeof(std::int32_t))};
  }
  const auto find = [&](std::size_t from) {
    return separator_.size() == 1 ? record.find(separator_.front(), from) : record.find(separator_, from);
  };
  std::size_t cut = find(0);
  for (std::uint32_t field = 1; field < key_fields_ && cut != std::string_view::npos; ++field)
    cut = find(cut + separator_.size());
  if (cut == std::string_view::npos) return {record, {}};
  return {record.substr(0, cut), record.substr(cut + separator_.size())};
}

}  // namespace mr::streaming
