/// What libmr says to the person who runs it. Thread-safe.
#pragma once

#include <cstdio>
#include <string>

namespace mr::detail {

/// Takes the numbers of stdin, stdout and stderr if they are closed, so that no file gets one of them and with it all
/// that is printed. Using them still fails.
void reserve_standard_descriptors();

/// Escapes control characters, since any text may come from a file, a name or an exception. A stream that is closed or
/// full, or that nobody reads any more, ends neither a job nor a node.
void report(const std::string& text, std::FILE* to = stderr);
/// The same as it is, for what a worker has printed, which in one process would go straight there.
void pass_on_output(const std::string& text, std::FILE* to = stderr);

/// How many lines a footer may have. None unless stderr is a terminal and this process is in its foreground.
std::size_t footer_rows();

/// Shows whole lines below all that is reported, in place of the last ones.
void show_footer(const std::string& lines);

}  // namespace mr::detail
