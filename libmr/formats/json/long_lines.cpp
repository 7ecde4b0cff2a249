#include "formats/json/long_lines.hpp"

#include "encoding/random_token.hpp"
#include "formats/json/stand_ins.hpp"

namespace mr::detail {
namespace {

/// The length of the elements and commas that `text` begins with, if it is thousands of valid scalars up to a bracket.
std::size_t length_of_long_array(std::string_view text) {
  constexpr std::size_t kFewestElements = 4096;
  const auto is_structural = [](char c) { return c == '[' || c == ']' || c == '{' || c == '}' || c == '"'; };
  const auto length = static_cast<std::size_t>(std::ranges::find_if(text, is_structural) - text.begin());
  if (length < 2 * kFewestElements || !text.substr(length).starts_with(']') || text[length - 1] == ',') return 0;
  std::size_t count = 0;
  for (std::string_view rest = text.substr(0, length); !rest.empty(); ++count) {
    const JsonValue element = take_json_element(rest);
    if (element.kind == JsonValue::Kind::number_text && !is_json_number(element.text) &&
        !is_python_number(element.text))
      return 0;
  }
  return count < kFewestElements ? 0 : length;
}

}  // namespace

JsonValue take_json_element(std::string_view& elements) {
  const auto comma = static_cast<std::size_t>(std::ranges::find(elements, ',') - elements.begin());
  std::string_view text = elements.substr(0, comma);
  elements.remove_prefix(std::min(comma + 1, elements.size()));
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  if (text == "null") return {JsonValue::Kind::null};
  if (text == "true" || text == "false") return {JsonValue::Kind::boolean, text == "true" ? 1U : 0U};
  return {JsonValue::Kind::number_text, 0, text};
}

LongLines::LongLines(TaskMemory& memory, bool keeps_arrays)
    : memory_(memory),
      keeps_arrays_(keeps_arrays),
      mark_(fmt::format("<a long array> {:08x}{:08x} ", random_bits(), random_bits())) {}

std::string_view LongLines::shortened(std::string_view line) {
  // On the parser's tape and in its index.
  constexpr std::size_t kBytesPerValue = 28;
  clear();
  std::size_t values = 0;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < line.size();) {
    const char c = line[at];
    at = c == '"' ? end_of_json_string(line, at) : at + 1;
    values += c == ',' || c == ':' || c == '[' || c == '{' ? 1 : 0;
    const std::size_t length = c == '[' && !keeps_arrays_ ? length_of_long_array(line.substr(at)) : 0;
    if (length == 0) continue;
    // In place of a key, a string would be valid.
    if (const std::size_t next = line.find_first_not_of(" \t", at + length + 1);
        next != std::string_view::npos && line[next] == ':')
      continue;
    shortened_.append(line.substr(copied, at - 1 - copied));
    shortened_.append(fmt::format("\"{}{}\"", mark_, arrays_.size()));
    arrays_.push_back(line.substr(at, length));
    copied = at += length + 1;
  }
  if (copied != 0) shortened_.append(line.substr(copied));
  const std::string_view text = copied != 0 ? shortened_.text() : line;
  charged_ = line.size() + shortened_.text().size();
  charge(2 * text.size() + values * kBytesPerValue);
  return text;
}

void LongLines::charge(std::size_t bytes) {
  if (!is_open()) return;
  // A task that waits for the store's half has that, and a part of the allowance.
  const std::size_t most = memory_.limits().budget / 2 + (24 << 20);
  if ((charged_ += bytes) <= most) return memory_.admit_record(charged_);
  throw RecordTooLong(
      fmt::format("this line of JSON takes over {} MiB to parse, and may take about half of --memory.\nRaise --memory.",
                  charged_ >> 20));
}

void LongLines::clear() {
  shortened_.clear();
  arrays_.clear();
  charged_ = 0;
}

void LongLines::restore(JsonValue& value) const {
  std::size_t index = 0;
  if (value.kind == JsonValue::Kind::text && value.text.starts_with(mark_) &&
      parse_with_library(value.text.substr(mark_.size()), index))
    value = {JsonValue::Kind::long_array, 0, arrays_.at(index), value.key};
}

}  // namespace mr::detail
