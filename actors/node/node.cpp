#include "node/node.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>

#include "network/listener.hpp"
#include "node/tenant.hpp"
#include "options/checked.hpp"
#include "options/machine.hpp"
#include "process/console.hpp"
#include "storage/staging_area.hpp"

namespace mr::actors {

void run_node(NodeOptions options) {
  Options& resources = options.resources;
  const Network network(load_credentials(resources.credentials.value(), ClusterRole::node), resources.peer_timeout);
  resources = checked(std::move(resources));
  resources.scratch = boost::filesystem::absolute(*resources.scratch).string();
  static_cast<void>(SideCache(*resources.scratch, resources.cache_size));
  StagingArea::sweep(*resources.scratch);
  allow_many_open_files();
  Listener listener(network, options.listen.host, {options.listen.port, options.listen.port});
  NodeCapacity capacity(*resources.threads, *resources.memory);
  MemoryPool pool(kLargestNodeFrame);
  ActorSystem system;
  report(fmt::format("Listening on {} with {} threads and {}M of memory.\n",
                     to_string({options.listen.host, listener.port()}), *resources.threads, *resources.memory >> 20));
  const auto surviving = [](const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      report(fmt::format("Dropped a driver: {}\n", current_failure().message));
    }
  };
  while (true) {
    surviving([&] {
      system.self().spawn([&, stream = std::make_shared<std::unique_ptr<TlsStream>>(listener.accept())](Self& self) {
        surviving([&] { run_tenant(self, Channel(std::move(*stream), pool), options, capacity); });
      });
    });
  }
}

NodeStatus status_of(const Network& network, const Endpoint& node) {
  MemoryPool pool(kLargestNodeFrame);
  Channel channel = Channel::dial(network, node, pool);
  channel.send(to_frame(StatusQuery{}));
  return expect<NodeStatus>(from_frame(channel.receive()));
}

}  // namespace mr::actors
