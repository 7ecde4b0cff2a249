/// How keys and values go to a command and come back.
#pragma once

#include <mr/mr.hpp>

namespace mr::streaming {

using KeyValue = std::pair<std::string_view, std::string_view>;
using KeyValues = Dataset<KeyValue>;

enum class Protocol { text, keyonlytext, rawbytes };

/// The Writables that Hadoop would hold a step's pairs in.
enum class Holds { text, key_only, bytes, offset_and_text };

/// `side` is "map.input", "reduce.output", ...
Protocol protocol_of(const Config& properties, const std::string& side);

class PairWriter {
 public:
  /// `step` is "map" or "reduce".
  PairWriter(const Config& properties, const std::string& step, Holds holds, bool ignores_key);

  [[gnu::always_inline]] void operator()(const KeyValue& pair, PipeInput& input) const {
    if (!is_plain_) [[unlikely]]
      return write_otherwise(pair, input);
    if (!ignores_key_) {
      input.append(pair.first);
      input.put(separator_.front());
    }
    input.append(pair.second);
    input.put('\n');
  }

 private:
  void write_otherwise(const KeyValue& pair, PipeInput& input) const;

  Protocol protocol_;
  Holds holds_;
  std::string separator_;
  bool ignores_key_;
  bool is_plain_;
};

class PairReader {
 public:
  PairReader(const Config& properties, const std::string& step);
  /// Cuts a line at its first separator.
  explicit PairReader(std::string separator);

  [[gnu::always_inline]] KeyValue operator()(std::string_view record) const {
    if (!is_plain_) [[unlikely]]
      return read_otherwise(record);
    const std::size_t cut = record.find(separator_.front());
    if (cut == std::string_view::npos) return {record, {}};
    return {record.substr(0, cut), record.substr(cut + 1)};
  }

  [[nodiscard]] Holds holds() const;

 private:
  [[nodiscard]] KeyValue read_otherwise(std::string_view record) const;

  Protocol protocol_ = Protocol::text;
  std::string separator_;
  std::uint32_t key_fields_ = 1;
  bool is_plain_;
};

/// Writes a key or a value as Hadoop prints it.
void print_as(Holds holds, std::string_view bytes, PipeInput& out);

}  // namespace mr::streaming
