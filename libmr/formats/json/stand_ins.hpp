#pragma once

#include <mr/detail/json.hpp>

namespace mr::detail {

bool is_json_number(std::string_view token);
bool is_python_number(std::string_view token);
/// Past its closing quote, or npos if it has none.
std::size_t end_of_json_string(std::string_view line, std::size_t quote);

/// simdjson refuses a whole line for one value that it cannot hold: a number past 64 bits or a double's range, Python's
/// NaN and Infinity, half of a surrogate pair, or very deep nesting. This puts a string in the place of each, under a
/// mark that no file can know, so that such a value matters only if it is read.
class StandIns {
 public:
  enum class Numbers { only_if_needed, all };

  StandIns();

  /// Appends the line. What is not valid JSON stays so. False if nothing had to be replaced.
  bool rewrite(std::string_view line, Numbers numbers, ByteSink& out) const;

  /// Turns a string that is a stand-in into what it stands for.
  void restore(JsonValue& value) const {
    if (!value.text.starts_with(mark_)) return;
    value.text.remove_prefix(mark_.size());
    value.kind = value.text.starts_with('<') ? JsonValue::Kind::unreadable : JsonValue::Kind::number_text;
  }

  /// The same in JSON text, for people.
  [[nodiscard]] std::string restored(std::string json) const;

 private:
  std::string mark_;
};

}  // namespace mr::detail
