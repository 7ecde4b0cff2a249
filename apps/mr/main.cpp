#include <mr/error.hpp>

#include "commands.hpp"
#include "report.hpp"
#include "streaming/streaming.hpp"

int main(int argc, char** argv) try {
  mr::init(argc, argv, {{"streaming", mr::streaming::build_job}});
  // Its options are Hadoop's, with one dash.
  if (argc > 1 && argv[1] == std::string_view("streaming")) return mr::streaming::run({argv + 2, argv + argc});
  CLI::App tool("Runs Streaming jobs, reads the files of libmr's jobs, and runs the nodes of a cluster.", "mr");
  tool.require_subcommand(1);
  tool.add_subcommand("streaming", "Run a Hadoop Streaming job; see mr streaming -help");
  mr::tool::add_file_commands(tool);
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
  mr::actors::report(std::string("mr: ") + error.what() + "\nSee mr --help.\n");
  return 2;
} catch (const std::exception& error) {
  mr::actors::report(std::string("mr: ") + error.what() + "\n");
  return 1;
}
