/// The subcommands of `mr`. Each runs once its command line is parsed, and throws if it fails.
#pragma once

#include "options/option_adders.hpp"

namespace mr::tool {

void add_file_commands(CLI::App& tool);
void add_node_command(CLI::App& tool);
void add_cluster_commands(CLI::App& tool);

}  // namespace mr::tool
