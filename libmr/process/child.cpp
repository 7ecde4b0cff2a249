// One thread serves all three of a command's pipes and never blocks on one, so no order of its reads and writes can
// cause a deadlock.
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "process/child_streams.hpp"
#include "process/task_directory.hpp"

namespace mr::detail {

class Child::Run {
 public:
  Run(const Command& command, Scope& scope)
      : command_(command), scope_(scope), records_(command.output, scope), reports_(command.reporter_prefix, scope) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    if (!directory_) return;
    directory_->kill_all();
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);  // It may have left the group.
    TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  }

  std::span<const std::string_view> exchange(TextBuffer& input) try {
    if (!directory_ && (command_.runs_without_input || !input.text().empty())) start();
    while (directory_ && !is_over_) {
      if (stdin_ && feed(input.text().substr(fed_of_batch_))) break;
      if (const std::span<const std::string_view> records = drain(); !records.empty()) return records;
      has_last_record_ ? finish() : wait();
    }
    // A command that has succeeded without reading on, as `head` does, wants no more.
    input.clear();
    fed_of_batch_ = 0;
    return {};
  } catch (...) {
    if (scope_.failed_at.empty()) scope_.failed_at = place();
    throw;
  }

  void blame(std::size_t record) const {
    if (scope_.failed_at.empty())
      scope_.failed_at = fmt::format("record {} from {}", records_.earlier() + record + 1, place());
  }

  bool is_input_complete = false;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kPipeBytes = 1 << 20;
  static constexpr std::chrono::milliseconds kRound{50};

  void start() {
    const auto connect = [](std::optional<File>& ours, bool is_input) {
      auto [read_end, write_end] = pipe_ends("a command");
      fcntl(ours.emplace(std::move(is_input ? write_end : read_end)).descriptor(), F_SETFL, O_NONBLOCK);
      return std::move(is_input ? read_end : write_end);
    };
    const std::array theirs{connect(stdin_, true), connect(stdout_, false), connect(stderr_, false)};
    // Where the user's limit on pipes refuses this, they only switch more often.
    for (const File* pipe : {&*stdin_, &*stdout_}) fcntl(pipe->descriptor(), F_SETPIPE_SZ, kPipeBytes);
    pid_ = directory_.emplace(scope_).start(command_,
                                            {theirs[0].descriptor(), theirs[1].descriptor(), theirs[2].descriptor()});
  }

  /// True if all of it is fed and more is to come.
  bool feed(std::string_view bytes) {
    const NoBrokenPipeSignal no_signal;
    const ssize_t count = bytes.empty() ? 0 : write(stdin_->descriptor(), bytes.data(), bytes.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR) && pid_ != 0) return false;
    if (count > 0) {
      fed_of_batch_ += static_cast<std::size_t>(count);
      fed_ += static_cast<std::uint64_t>(count);
      note_life();
    }
    const bool is_fed = count == std::ssize(bytes);
    if (count < 0 || (is_fed && is_input_complete)) stdin_.reset();
    return is_fed && stdin_;
  }

  /// Nothing if the pipe is empty. Closes it at its end.
  std::optional<std::size_t> read_from(std::optional<File>& pipe, std::span<char> into) {
    const ssize_t count = read(pipe->descriptor(), into.data(), into.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) fail_io("a command", "read from");
    if (count < 0) return std::nullopt;
    if (count == 0) pipe.reset();
    note_life();
    return count;
  }

  std::span<const std::string_view> drain() {
    std::array<char, 64 << 10> text;
    if (const auto count = stderr_ ? read_from(stderr_, text) : std::nullopt) reports_.add({text.data(), *count});
    while (const auto count = stdout_ ? read_from(stdout_, records_.room()) : std::nullopt) {
      read_ += *count;
      // A record that is cut short is no news if the command has failed.
      if (*count == 0) break;
      if (const std::span<const std::string_view> records = records_.take(*count); !records.empty()) return records;
    }
    if (stdout_ || !has_ended() || std::exchange(has_last_record_, true)) return {};
    check_status();
    static_cast<void>(records_.room());
    return records_.take(0);
  }

  void note_life() {
    silence_ = {};
    scope_.show_life();
  }

  /// Counts its own rounds, not time, so that a job that was suspended can go on.
  void wait() {
    // A command that reads or writes 4 KiB at a time would spend a fifth of its time on waking this thread.
    if (fed_ + read_ > kPipeBytes && silence_ == Clock::duration{})
      std::this_thread::sleep_for(std::chrono::microseconds(250));
    const auto watched = [](const std::optional<File>& pipe, short events) {
      return pollfd{pipe ? pipe->descriptor() : -1, events, 0};
    };
    std::array pipes{watched(stdin_, POLLOUT), watched(stdout_, POLLIN), watched(stderr_, POLLIN)};
    // A process closes its pipes a moment before it can be reaped.
    const Clock::duration round =
        stdout_ || stderr_ ? kRound : std::clamp<Clock::duration>(silence_, std::chrono::microseconds(50), kRound);
    const timespec limit{0, std::chrono::nanoseconds(round).count()};
    const bool is_silent = ppoll(pipes.data(), pipes.size(), &limit, nullptr) == 0;
    scope_.pulse.check();
    if (!is_silent && pid_ != 0) return;
    silence_ += is_silent ? round : Clock::duration{};
    scope_.show_progress();
    if (pid_ != 0) reap();
    if (pid_ == 0) end_leftovers();
    if (command_.timeout.count() != 0 && silence_ > command_.timeout)
      fail(fmt::format("neither read nor wrote for {:g} s", std::chrono::duration<double>(command_.timeout).count()));
  }

  void reap() {
    const pid_t reaped = waitpid(pid_, &status_, WNOHANG);
    if (reaped < 0) fail_io("a command", "wait for");
    if (reaped == 0) return;
    pid_ = 0;
    exit_time_ = Clock::now();
  }

  /// Processes that outlive the command may hold its pipes. They have a moment to write what they still have.
  void end_leftovers() {
    constexpr std::chrono::seconds kGrace{1};
    if (stdout_ && silence_ > kGrace) {
      scope_.pulse.log("libmr ended the processes that the command had left behind.\n");
      directory_->kill_all();
      stdout_.reset();
    }
    if (!stdout_ && stderr_ && Clock::now() - exit_time_ > kGrace) stderr_.reset();
  }

  bool has_ended() {
    if (pid_ != 0 && !stdout_) reap();
    return pid_ == 0 && !stdout_ && !stderr_;
  }

  void check_status() {
    reports_.add({});
    if (status_ != 0 && command_.must_succeed) fail(describe_ending(status_));
  }

  void finish() {
    is_over_ = true;
    directory_->kill_all();
    directory_->keep_written_files();
  }

  [[noreturn]] void fail(const std::string& how) const {
    throw TransientError(fmt::format("it {}, when it had been given {} bytes and had written {}.{}{}", how, fed_, read_,
                                     reports_.tail().empty() ? "" : " Its stderr ended with:\n",
                                     printable(reports_.tail())));
  }

  [[nodiscard]] std::string place() const {
    const std::optional<FileRange> input = scope_.only_input();
    return fmt::format("the command {}{}", in_quotes(fmt::format("{}", fmt::join(command_.words, " "))),
                       input ? fmt::format(" on {} from byte {}", input->name, input->start) : "");
  }

  const Command& command_;
  Scope& scope_;
  ChildRecords records_;
  ChildReports reports_;
  std::optional<TaskDirectory> directory_;
  std::optional<File> stdin_;
  std::optional<File> stdout_;
  std::optional<File> stderr_;
  pid_t pid_ = 0;  ///< Until it is reaped.
  int status_ = 0;
  Clock::time_point exit_time_;
  Clock::duration silence_{};
  std::size_t fed_of_batch_ = 0;
  std::uint64_t fed_ = 0;
  std::uint64_t read_ = 0;
  bool has_last_record_ = false;
  bool is_over_ = false;
};

Child::Child(const Command& command, Scope& scope) : run_(std::make_unique<Run>(command, scope)) {}
Child::~Child() = default;

void Child::end_input() { run_->is_input_complete = true; }
std::span<const std::string_view> Child::exchange() { return run_->exchange(input_); }
void Child::blame(std::size_t record) const { run_->blame(record); }

}  // namespace mr::detail
