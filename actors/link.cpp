#include "link.hpp"

#include "process/console.hpp"

namespace mr::actors {
namespace {

void write_all(Self& self, Channel& channel) try {
  while (true) {
    const std::optional<Envelope> envelope = self.receive_within(Channel::kHeartbeatInterval);
    if (envelope && envelope->is<Stop>()) return;
    envelope ? channel.send(envelope->frame) : channel.send_heartbeat();
  }
} catch (const NetworkError&) {
  channel.close();
} catch (...) {
  report(current_failure().message + "\n");
  channel.close();
}

void read_all(const Self& self, Channel& channel, const Address& owner) try {
  while (true) {
    const Frame frame = channel.receive();
    static_cast<void>(from_frame(frame));  // A malformed one ends the connection, not the owner.
    self.send(owner, frame);
  }
} catch (...) {
  self.send(owner, Disconnected{current_failure().message});
}

}  // namespace

Link::Link(Self& owner, Channel channel)
    : channel_(std::make_shared<Channel>(std::move(channel))),
      writer_(owner, [shared = channel_](Self& self) { write_all(self, *shared); }),
      reader_(owner.spawn([shared = channel_, to = owner.address()](Self& self) { read_all(self, *shared, to); })) {}

}  // namespace mr::actors
