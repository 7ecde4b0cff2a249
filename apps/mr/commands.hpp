/// The subcommands of `mr`. Each runs once its command line is parsed, and throws if it fails.
#pragma once

#include "options/option_adders.hpp"

namespace mr::tool {

/// To stdout. Throws if that fails.
void print(std::string_view text);

void add_file_commands(CLI::App& tool);
void add_job_commands(CLI::App& tool);
void add_node_command(CLI::App& tool);
void add_cluster_commands(CLI::App& tool);

}  // namespace mr::tool
