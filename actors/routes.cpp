#include "routes.hpp"

namespace mr::actors {
namespace {

class Fetcher {
 public:
  Fetcher(Self& self, const Network& network, MemoryPool& pool, Peer peer)
      : self_(self), network_(network), pool_(pool), peer_(std::move(peer)) {}

  void run() {
    while (take_requests()) {
      try {
        send_requests();
        const Frame answer = channel_->receive();
        static_cast<void>(from_frame(answer));
        self_.send(requests_.front().sender, answer);
        requests_.pop_front();
        --sent_;
      } catch (...) {
        const Failure failure{Failure::Kind::unreachable, current_failure().message, peer_.id};
        if (!take_requests()) return;
        for (const Envelope& request : std::exchange(requests_, {})) self_.send(request.sender, failure);
        channel_.reset();
        sent_ = 0;
      }
    }
  }

 private:
  /// Waits if there is none. False once it is to stop.
  bool take_requests() {
    while (std::optional<Envelope> next = requests_.empty() ? self_.receive() : self_.receive_within({})) {
      if (next->is<Stop>()) return false;
      requests_.push_back(*std::move(next));
    }
    return true;
  }

  /// What goes ahead of an answer has to fit in the socket, or both ends could wait to write. A query may not.
  void send_requests() {
    constexpr std::size_t kWindow = 8;
    if (!channel_) channel_.emplace(Channel::dial(network_, peer_.endpoint, pool_));
    for (; sent_ < std::min(requests_.size(), kWindow); ++sent_) {
      Message& request = requests_[sent_].message();
      auto* const fetch = std::get_if<Fetch>(&request);
      if (fetch == nullptr && sent_ != 0) return;
      if (fetch != nullptr) fetch->compress = channel_->is_slow();
      channel_->send(to_frame(request));
    }
  }

  Self& self_;
  const Network& network_;
  MemoryPool& pool_;
  Peer peer_;
  std::optional<Channel> channel_;
  std::deque<Envelope> requests_;  ///< They are answered in order.
  std::size_t sent_ = 0;
};

}  // namespace

Address Routes::to(const Self& self, const Peer& peer) {
  const std::scoped_lock lock(mutex_);
  if (!routes_.contains(peer.id)) {
    routes_.emplace(peer.id, self.spawn([network = network_, &pool = pool_, peer](Self& fetcher) {
      Fetcher(fetcher, *network, pool, peer).run();
    }));
  }
  return routes_.at(peer.id);
}

void Routes::stop(const Self& self) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [worker, address] : routes_) self.send(address, Stop{});
}

}  // namespace mr::actors
