#pragma once

#include <mr/detail/task.hpp>

namespace mr {

/// What user code can reach while it runs. Any user function may take `mr::Context&` as its last parameter.
class Context {
 public:
  explicit Context(detail::Scope& scope) : scope_(scope) {}

  /// A counter to add to, named by an `enum class` (the group) and its value. Valid for the whole attempt.
  template <detail::ScopedEnum E>
  [[gnu::always_inline]] std::int64_t& counter(E which) {
    return detail::with_counter_names(
        which, [this](std::string_view group, std::string_view name) -> std::int64_t& { return counter(group, name); });
  }
  [[gnu::always_inline]] std::int64_t& counter(std::string_view group, std::string_view name) {
    return scope_.counters.find(group, name);
  }

  [[nodiscard]] const Config& config() const { return scope_.job.config; }

  /// The path of a side file, or of the directory with an archive's content. It is read-only, and valid during the
  /// attempt. Throws UsageError if the job was given none of that name. The empty name means the only one.
  [[nodiscard]] const std::string& side_file(std::string_view name) const;
  /// The path of each, by name.
  [[nodiscard]] const Settings& side_files() const { return scope_.job.side_files; }

  /// The file of the current record. Empty in setup, in cleanup and after a shuffle.
  [[nodiscard]] std::string_view file() const { return scope_.place().file; }
  /// The offset of the current record's first byte in that file, after decompression.
  [[nodiscard]] std::uint64_t offset() const { return scope_.place().offset; }

  /// The number of this task in its stage, from 0. In a reducer it is the partition.
  [[nodiscard]] std::uint32_t task() const { return scope_.id.task; }
  /// How many tasks the stage has.
  [[nodiscard]] std::uint32_t tasks() const { return scope_.tasks; }
  /// How many attempts at this task came before.
  [[nodiscard]] std::uint32_t attempt() const { return scope_.id.attempt; }

  /// Tells a worker that a long call is getting on, so that --task-timeout does not end it. Every row does the same.
  void progress() const {
    scope_.pulse.beat();
    scope_.show_progress();
  }
  /// Says what the attempt is doing, for those who watch the job.
  void set_status(std::string_view text) const {
    scope_.pulse.set_status(text);
    progress();
  }
  /// Adds a line to the attempt's log.
  void log(std::string_view line) const { scope_.pulse.log(std::string(line) + '\n'); }

 private:
  friend detail::Scope& scope_of(Context& context) { return context.scope_; }

  detail::Scope& scope_;
};

}  // namespace mr
