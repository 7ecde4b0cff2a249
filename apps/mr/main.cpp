#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <unistd.h>

#include "commands.hpp"
#include "process/console.hpp"
#include "storage/file.hpp"
#include "streaming/streaming.hpp"

void mr::tool::print(std::string_view text) {
  const std::string shown = isatty(STDOUT_FILENO) != 0 ? detail::printable(text) : "";
  if (!shown.empty()) text = shown;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    detail::fail_io("standard output", "write");
}

int main(int argc, char** argv) try {
  mr::init(argc, argv, {{"streaming", mr::streaming::build_job}});
  // Its options are Hadoop's, with one dash.
  if (argc > 1 && argv[1] == std::string_view("streaming")) return mr::streaming::run({argv + 2, argv + argc});
  CLI::App tool("Runs Streaming jobs, shows libmr's jobs and their files, and runs the nodes of a cluster.", "mr");
  tool.require_subcommand(1);
  mr::detail::add_version(tool);
  tool.add_subcommand("streaming", "Run a Hadoop Streaming job; see mr streaming -help");
  mr::tool::add_file_commands(tool);
  mr::tool::add_job_commands(tool);
  mr::tool::add_node_command(tool);
  mr::tool::add_cluster_commands(tool);
  try {
    tool.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return tool.exit(help);
  } catch (const CLI::ParseError& error) {
    throw mr::UsageError(error.what());
  }
} catch (const mr::UsageError& error) {
  mr::detail::report(std::string("mr: ") + error.what() + "\nSee mr --help.\n");
  return 2;
} catch (const std::exception& error) {
  mr::detail::report(std::string("mr: ") + error.what() + "\n");
  return 1;
}
