/// What a command writes to its stdout and its stderr, as a task understands it.
#pragma once

#include <mr/pipe.hpp>

namespace mr::detail {

/// Cuts bytes into records, however they arrive.
class ChildRecords {
 public:
  ChildRecords(Command::Output framing, Scope& scope) : framing_(framing), scope_(scope) {}

  /// Where to put more bytes. The records that were taken are then gone.
  std::span<char> room();
  /// The records that `count` more bytes complete. With 0 the bytes have ended. Throws Error if a record is too long,
  /// or cut short.
  std::span<const std::string_view> take(std::size_t count);

  /// How many records came before the last ones.
  [[nodiscard]] std::uint64_t earlier() const { return earlier_; }

 private:
  void take_lines(std::size_t fresh);
  void take_sized_pairs();
  void check_size(std::size_t size) const;

  Command::Output framing_;
  Scope& scope_;
  GrowingBytes bytes_;
  std::string_view unread_;
  bool is_after_cr_ = false;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::string_view> records_;
  std::uint64_t earlier_ = 0;
};

/// Carries out the lines that set a counter or the status, and logs the others.
class ChildReports {
 public:
  ChildReports(std::string prefix, Scope& scope) : prefix_(std::move(prefix)), scope_(scope) {}

  /// No bytes mean the end.
  void add(std::string_view bytes);
  /// The end of what was logged.
  [[nodiscard]] std::string_view tail() const;

 private:
  void take_line(std::string_view line);
  bool count(std::string_view fields);

  std::string prefix_;
  Scope& scope_;
  std::string partial_;
  std::string logged_;
};

}  // namespace mr::detail
