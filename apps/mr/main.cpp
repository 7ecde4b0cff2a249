#include <mr/error.hpp>

#include "commands.hpp"
#include "report.hpp"

int main(int argc, char** argv) try {
  CLI::App tool("Reads the files of libmr's jobs, and runs the nodes of a cluster.", "mr");
  tool.require_subcommand(1);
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
