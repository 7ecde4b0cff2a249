#include "driver/worker_on_node.hpp"

#include <fcntl.h>
#include <fmt/core.h>

namespace mr::actors {

WorkerOnNode::WorkerOnNode(Self& agent, const HostContext& context, const Network& nodes, const Endpoint& node,
                           const WorkerSetup& setup, const Shipment* shipment)
    : agent_(agent), pool_(context.pool), node_(agent, Channel::dial(nodes, node, context.pool)) {
  StartWorker start{program_name(), {}, {}, setup};
  if (shipment != nullptr) {
    std::vector<SideFile> files{shipment->program};
    start.program = shipment->program.content;
    for (const auto& [name, library] : shipment->libraries) start.libraries[name] = files.emplace_back(library).content;
    ship(files);
  }
  agent_.send(node_.out(), start);
  joined_ = expect<WorkerJoined>(next_answer());
  joined_.peer.endpoint.host = node.host;
  try {
    worker_.emplace(agent, Channel::dial(context.workers, joined_.peer.endpoint, context.pool));
  } catch (const PlacedError& error) {
    throw NetworkError(
        fmt::format("its worker is out of reach: {}\nOpen the node's --worker-ports in the firewall.", error.what()));
  }
  agent.send(worker_->out(), Attach{});
}

Loss WorkerOnNode::autopsy(const Envelope& end) try {
  if (node_.brought(end)) return {};
  agent_.send(node_.out(), Autopsy{});
  return expect<Loss>(next_answer());
} catch (const NetworkError&) {
  return {};
}

Message WorkerOnNode::next_answer() {
  return agent_.receive([this](const Envelope& envelope) { return node_.brought(envelope) && !envelope.is<Slots>(); })
      .message();
}

void WorkerOnNode::ship(const std::vector<SideFile>& files) {
  agent_.send(node_.out(), Lease{files});
  for (const std::string& content : expect<Missing>(next_answer()).contents) {
    const auto file = std::ranges::find(files, content, &SideFile::content);
    if (file == files.end()) throw NetworkError("it asked for a file that it was not offered.");
    upload(*file);
  }
}

/// Every answer is waited for, also after a failure, so that none is taken for that of a later request.
void WorkerOnNode::upload(const SideFile& side_file) {
  constexpr std::size_t kChunkBytes = 1 << 20;
  constexpr std::size_t kWindow = 4;
  const File file(side_file.path, O_RDONLY, side_file.path);
  std::optional<Failure> failure;
  std::size_t unanswered = 0;
  std::uint64_t offset = 0;
  for (bool has_more = true; has_more || unanswered != 0;) {
    try {
      if (has_more && unanswered < kWindow) {
        const Buffer buffer = pool_.allocate(kChunkBytes);
        const std::size_t size = file.read_at(offset, {buffer.data(), buffer.size()});
        has_more = size != 0;
        agent_.send(node_.out(),
                    Chunk{side_file, std::exchange(offset, offset + size), buffer.slice(0, size), !has_more});
        ++unanswered;
      } else {
        --unanswered;
        expect<Done>(next_answer());
      }
    } catch (const NetworkError&) {
      throw;
    } catch (...) {
      if (!failure) failure = current_failure();
      has_more = false;
    }
  }
  if (failure) throw RelayedFailure(*failure);
}

Shipment::Shipment(const std::vector<std::string>& library_lists) : program(side_file_at(kThisProgram)) {
  std::vector<SideFileList> lists;
  lists.reserve(library_lists.size());
  for (const std::string& list : library_lists) lists.push_back({list, false});
  libraries = resolve_side_files(lists);
}

Host remote_node(const HostContext& context, const Network& nodes, Endpoint node, const Shipment& shipment) {
  return [&context, &nodes, node = std::move(node), &shipment](Self& agent, WorkerId id) {
    WorkerSetup setup = context.setup;
    setup.id = id;
    return std::make_unique<WorkerOnNode>(agent, context, nodes, node, setup, &shipment);
  };
}

}  // namespace mr::actors
