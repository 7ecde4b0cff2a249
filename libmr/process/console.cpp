#include "process/console.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <mr/detail/text_format.hpp>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "process/environment.hpp"
#include "process/spawn.hpp"

namespace mr::detail {
namespace {

constexpr std::string_view kEraseBelow = "\x1b[J";

std::mutex console_mutex;
bool has_footer = false;

void write_to_console(std::string_view text, std::FILE* to) {
  const NoBrokenPipeSignal no_signal;
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), to));
  static_cast<void>(std::fflush(to));
}

}  // namespace

void reserve_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) != -1) continue;
    // Each gets the lowest free number. Unlike /dev/null, a socket cannot be opened again as an empty /dev/stdin.
    if ((number == STDIN_FILENO ? socket(AF_UNIX, SOCK_STREAM, 0) : open("/dev/null", O_RDONLY)) == -1)
      fail_io("/dev/null", "open");
  }
}

void report(const std::string& text, std::FILE* to) { pass_on_output(printable(text), to); }

void pass_on_output(const std::string& text, std::FILE* to) {
  const std::scoped_lock lock(console_mutex);
  if (std::exchange(has_footer, false)) write_to_console(kEraseBelow, stderr);
  write_to_console(text, to);
}

std::size_t footer_rows() {
  constexpr std::size_t kMostRows = 8;
  winsize size{};
  if (tcgetpgrp(STDERR_FILENO) != getpgrp() || variable("TERM").value_or("dumb") == "dumb" ||
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return 0;
  return size.ws_row == 0 ? kMostRows : std::min<std::size_t>(kMostRows, size.ws_row / 2U);
}

/// The cursor waits at the footer's start, so that what user code prints overwrites the footer and is never erased.
/// Long lines are cut, not wrapped.
void show_footer(const std::string& lines) {
  const std::scoped_lock lock(console_mutex);
  if (std::exchange(has_footer, !lines.empty()) && lines.empty()) write_to_console(kEraseBelow, stderr);
  if (lines.empty()) return;
  write_to_console(
      fmt::format("{}\x1b[?7l{}\x1b[?7h\x1b[{}A", kEraseBelow, printable(lines), std::ranges::count(lines, '\n')),
      stderr);
}

}  // namespace mr::detail
