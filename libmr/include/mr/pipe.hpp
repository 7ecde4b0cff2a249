/// Running rows through another program.
#pragma once

#include <mr/context.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/detail/user_function.hpp>

#include <chrono>
#include <memory>
#include <span>

namespace mr {

/// A program that each task runs once, in a directory of its own with the job's side files. It gets no shell.
struct Command {
  enum class Output {
    lines,        ///< They end at LF, CR or CRLF.
    sized_pairs,  ///< Twice a big-endian 32-bit size and that many bytes.
  };

  // NOLINTBEGIN(google-explicit-constructor): a command line is a Command.
  /// Cuts the line at spaces that are not within '...' or "...". Throws UsageError if a quote is not closed.
  Command(std::string_view line);
  Command(const char* line) : Command(std::string_view(line)) {}
  Command(const std::string& line) : Command(std::string_view(line)) {}
  Command(std::initializer_list<std::string> all) : words(all) {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<std::string> words;
  Settings environment{};  ///< Beside the process's own, and what Hadoop tells a task.
  Output output = Output::lines;
  bool runs_without_input = true;
  bool must_succeed = true;                   ///< An exit status other than 0 fails the attempt.
  std::string reporter_prefix = "reporter:";  ///< Of the lines on stderr that set counters and the status.
  /// It fails if it neither reads nor writes for this long. Zero means never.
  std::chrono::milliseconds timeout = std::chrono::minutes(10);
};

/// What a Pipe writes a row to, with `append(text)` and `put(byte)`.
using PipeInput = detail::ByteSink;

namespace detail {

/// A task's run of a command, which starts when it is first needed. It and all that it started end with this object.
class Child {
 public:
  Child(const Command& command, Scope& scope);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] ByteSink& input() { return input_; }
  [[nodiscard]] bool is_due() const { return input_.text().size() >= kBatchBytes; }
  void end_input();

  /// Feeds the input until there is output, and returns its records, which are valid until the next call. None means
  /// that all input has been fed, or after `end_input` that the command has succeeded. Throws if it has not.
  std::span<const std::string_view> exchange();

  /// Names one of the last records as the place of a failure.
  void blame(std::size_t record) const;

 private:
  static constexpr std::size_t kBatchBytes = 256 << 10;
  class Run;

  TextBuffer input_;
  std::unique_ptr<Run> run_;
};

struct WriteLine {
  void operator()(const auto& row, PipeInput& input) const {
    format(input, row);
    input.put('\n');
  }
};

}  // namespace detail

/// For flat_map and Grouped::combine_with: feeds each row to a command by `write(row, PipeInput&)`, and emits
/// `read(record)` for each record that comes back.
template <class Write = detail::WriteLine, class Read = std::identity>
class Pipe {
 public:
  using Emits = std::remove_cvref_t<std::invoke_result_t<Read&, const std::string_view&>>;

  explicit Pipe(Command command, Write write = {}, Read read = {})
      : command_(std::move(command)), write_(std::move(write)), read_(std::move(read)) {}

  void setup(Context& context) { child_ = std::make_shared<detail::Child>(command_, scope_of(context)); }

  [[gnu::always_inline]] void operator()(const auto& row, auto& emit, Context& context) {
    static_assert(
        !std::same_as<detail::RowResult<Write, std::remove_cvref_t<decltype(row)>, PipeInput>, detail::WrongShape>,
        "A Pipe writes with a function of (row, mr::PipeInput&).");
    detail::call_on_row(write_, context, row, child_->input());
    if (child_->is_due()) [[unlikely]]
      exchange(emit, context);
  }

  void cleanup(auto& emit, Context& context) {
    child_->end_input();
    exchange(emit, context);
  }

 private:
  void exchange(auto& emit, Context& context) try {
    for (std::span<const std::string_view> records; !(records = child_->exchange()).empty();) {
      std::size_t index = 0;
      try {
        for (; index < records.size(); ++index) emit(read_(records[index]));
      } catch (...) {
        child_->blame(index);
        throw;
      }
    }
  } catch (...) {
    scope_of(context).has_broken_sink = true;
    throw;
  }

  Command command_;
  Write write_;
  Read read_;
  std::shared_ptr<detail::Child> child_;
};

}  // namespace mr
