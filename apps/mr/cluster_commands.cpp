#include <fmt/core.h>

#include <future>

#include "commands.hpp"
#include "node/node.hpp"
#include "options/checked.hpp"

namespace mr::tool {
namespace {

using namespace actors;  // NOLINT(google-build-using-namespace)

void print_status(const Options& options) {
  const std::vector<Endpoint> nodes = endpoints_of(options.nodes);
  const Network network(load_credentials(options.credentials.value(), ClusterRole::driver), options.peer_timeout);
  std::vector<std::future<NodeStatus>> answers;
  answers.reserve(nodes.size());
  for (const Endpoint& node : nodes)
    answers.push_back(std::async(std::launch::async, [&] { return status_of(network, node); }));
  fmt::print("{:<28} {:<5} {:>4} {:>7} {:>9} {:>9}\n", "NODE", "STATE", "JOBS", "THREADS", "MEMORY", "FREE");
  std::size_t down = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    try {
      const NodeStatus status = answers[i].get();
      fmt::print("{:<28} {:<5} {:>4} {:>7} {:>8}M {:>8}M\n", to_string(nodes[i]), "up", status.jobs, status.threads,
                 status.memory >> 20, status.free_memory >> 20);
    } catch (const std::exception& error) {
      print(fmt::format("{:<28} {:<5} {}\n", to_string(nodes[i]), "down", error.what()));
      ++down;
    }
  }
  static_cast<void>(std::fflush(stdout));
  if (down != 0) throw Error(fmt::format("{} of {} nodes cannot be used.", down, nodes.size()));
}

void add_credentials(CLI::App& command, Options& options) {
  command.add_option("--credentials", options.credentials, "What `mr cluster init` made")->type_name("DIR")->required();
}

}  // namespace

void add_node_command(CLI::App& tool) {
  struct Arguments {
    std::string listen;
    std::string worker_ports = "0";
    Options resources;
  };
  const auto given = std::make_shared<Arguments>();
  Options& resources = given->resources;
  CLI::App& node = *tool.add_subcommand("node", "Run the workers of jobs on this host");
  node.add_option("--listen", given->listen, "Where drivers connect; [::]:7100 is every address")
      ->type_name("HOST:PORT")
      ->required();
  add_credentials(node, resources);
  node.add_option("--worker-ports", given->worker_ports, "One for each job at a time (default: any that are free)")
      ->type_name("FIRST-LAST");
  node.add_option("--scratch", resources.scratch, "For spills and the cache (default: $TMPDIR, or /tmp)")
      ->type_name("DIR");
  add_count(node, "--threads", resources.threads, "For all jobs together (default: the cores that it may use)");
  add_size(node, "--memory", resources.memory, "For all jobs together (default: half of the memory)");
  add_size(node, "--cache-size", resources.cache_size, "Executables and side data to keep (default: 10G)");
  add_seconds(node, "--peer-timeout", resources.peer_timeout, "Give up a driver that is silent (default: 8)");
  node.callback([given] {
    run_node({parse_endpoint(given->listen), parse_port_range(given->worker_ports), given->resources});
  });
}

void add_cluster_commands(CLI::App& tool) {
  CLI::App& cluster =
      *tool.add_subcommand("cluster", "Make a cluster's credentials, or check its nodes")->require_subcommand(1);

  const auto directory = std::make_shared<std::string>();
  CLI::App& init = *cluster.add_subcommand("init", "Make the credentials of a new cluster");
  init.add_option("DIR", *directory, "The directory for them")->required();
  init.callback([directory] {
    create_cluster_credentials(*directory);
    fmt::print("Wrote {}. Nodes need ca.pem, node.pem and node.key; drivers need ca.pem, driver.pem and driver.key.\n",
               *directory);
  });

  const auto options = std::make_shared<Options>();
  CLI::App& status = *cluster.add_subcommand("status", "Show which nodes answer, and how busy they are");
  add_list(status, "--nodes", options->nodes, "HOST:PORT,...", "The nodes to ask")->required();
  add_credentials(status, *options);
  status.callback([options] { print_status(*options); });
}

}  // namespace mr::tool
