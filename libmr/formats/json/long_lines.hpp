#pragma once

#include <mr/detail/json.hpp>

#include "memory/task_memory.hpp"

namespace mr::detail {

/// Keeps the parser of a long line within the budget. Its tree takes up to 14 times the text, and most for arrays of
/// numbers. So those are left in the line, behind a string with a mark that no file can know, and the rest is counted.
class LongLines {
 public:
  static constexpr std::size_t kLong = 128 << 10;

  /// If a path may lead into an array, all stay.
  LongLines(TaskMemory& memory, bool keeps_arrays);

  /// What is to be parsed in place of the line: padded, and valid until `clear`. Throws RecordTooLong.
  [[nodiscard]] std::string_view shortened(std::string_view line);
  /// Counts further memory for the last line, if it was long. Throws RecordTooLong.
  void charge(std::size_t bytes);
  [[nodiscard]] bool is_open() const { return charged_ != 0; }
  void clear();

  /// Turns a string that stands for an array into that.
  void restore(JsonValue& value) const;

 private:
  TaskMemory& memory_;
  const bool keeps_arrays_;
  const std::string mark_;
  TextBuffer shortened_;
  std::vector<std::string_view> arrays_;
  std::size_t charged_ = 0;
};

}  // namespace mr::detail
